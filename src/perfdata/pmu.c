#include "perfdata/pmu.h"

#include "base/lines.h"

#define ONLY_CORE_TYPE "cpu"

static struct bytes take_string(struct cursor *cursor)
{
	return bytes_until_nul(cursor_take(cursor, cursor_u32(cursor)));
}

static struct pmu *pmu_named(struct capture *capture, struct bytes name)
{
	u32 id = intern(&capture->pmu_names, name);

	vec_extend_to(&capture->pmus, (size_t)id + 1);
	return &capture->pmus.items[id];
}

void pmu_read_types(struct capture *capture, struct cursor *cursor)
{
	for (u32 left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		u32 type = cursor_u32(cursor);

		pmu_named(capture, take_string(cursor))->type = type;
	}
}

/* From a list of names and values; 0 if it is not among them. */
static u32 take_lbr_depth(struct cursor *cursor)
{
	u32 depth = 0;

	for (u32 left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		struct bytes name = take_string(cursor), value = take_string(cursor);
		u64 number;

		if (bytes_equal(name, bytes_of("branches")) && take_decimal(&value, &number))
			depth = (u32)MIN(number, UINT32_MAX);
	}
	return depth;
}

void pmu_read_cpu_capabilities(struct capture *capture, struct cursor *cursor)
{
	pmu_named(capture, bytes_of(ONLY_CORE_TYPE))->lbr_depth = take_lbr_depth(cursor);
}

void pmu_read_capabilities(struct capture *capture, struct cursor *cursor)
{
	for (u32 left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		u32 depth = take_lbr_depth(cursor);

		pmu_named(capture, take_string(cursor))->lbr_depth = depth;
	}
}

static u32 depth_by_name(const struct capture *capture, struct bytes name)
{
	u32 id = intern_find(&capture->pmu_names, name);

	return id == NO_ID ? 0 : capture->pmus.items[id].lbr_depth;
}

static u32 depth_by_type(const struct capture *capture, const struct event *event)
{
	u32 type = event->type;

	/* A generic event has its unit in the upper half of the config, or else the raw events'. */
	if (type == EVENT_HARDWARE || type == EVENT_CACHE)
		type = event->config >> 32 ? (u32)(event->config >> 32) : EVENT_RAW;
	vec_each(pmu, &capture->pmus)
		if (pmu->type == type)
			return pmu->lbr_depth;
	return 0;
}

void pmu_assign_lbr_depths(struct capture *capture)
{
	vec_each(event, &capture->events) {
		if (event_stack_method(event) != STACKS_LBR)
			continue;
		event->lbr_depth = depth_by_name(capture, event_name_pmu(event->name));
		if (!event->lbr_depth)
			event->lbr_depth = depth_by_type(capture, event);
		if (!event->lbr_depth)
			event->lbr_depth = depth_by_name(capture, bytes_of(ONLY_CORE_TYPE));
	}
}
