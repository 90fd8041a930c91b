#include "perfdata/features.h"

#include "base/cursor.h"
#include "perfdata/pmu.h"

u32 capture_find_recorded_id(const struct capture *capture, struct bytes path)
{
	u32 string = intern_find(&capture->strings, path);

	return string < capture->last_id_of_string.count
	               ? capture->last_id_of_string.items[string] - 1
	               : NO_ID;
}

bool feature_read_build_id(struct capture *capture, u16 misc, struct bytes body)
{
	struct cursor cursor = cursor_over(body, capture->swap);

	cursor_u32(&cursor); /* pid */
	struct bytes id_bytes = cursor_take(&cursor, BUILD_ID_MAX);
	u8 size = cursor_u8(&cursor);

	cursor_take(&cursor, 3);
	struct bytes path = cursor_string(&cursor);

	if (cursor.overrun)
		return false;
	struct build_id id =
		build_id_of(misc & MISC_BUILD_ID_SIZED ? bytes_slice(id_bytes, 0, size) : id_bytes);
	u32 last = capture_find_recorded_id(capture, path);

	if (misc_is_guest(misc) || !id.size ||
	    (last != NO_ID && build_id_matches(&capture->recorded_ids.items[last].id, &id)))
		return true;
	u32 string = intern(&capture->strings, path);

	vec_push(&capture->recorded_ids,
	         (struct recorded_id){interned(&capture->strings, string), id, last});
	vec_extend_to(&capture->last_id_of_string, (size_t)string + 1);
	capture->last_id_of_string.items[string] = (u32)capture->recorded_ids.count;
	return true;
}

static void read_build_id_table(struct capture *capture, struct cursor *cursor)
{
	while (cursor->left) {
		cursor_u32(cursor); /* type */
		u16 misc = cursor_u16(cursor), size = cursor_u16(cursor);
		struct bytes body = cursor_take(cursor, (u64)size - RECORD_HEADER_BYTES);

		if (!feature_read_build_id(capture, misc, body)) {
			cursor->overrun = true;
			return;
		}
	}
}

/* Null if it is empty or does not fit. */
static const char *read_string(struct capture *capture, struct cursor *cursor)
{
	struct bytes string = bytes_until_nul(cursor_take(cursor, cursor_u32(cursor)));

	return string.size ? intern_string(&capture->strings, string) : NULL;
}

static void read_command(struct capture *capture, struct cursor *cursor)
{
	capture->command.count = 0;
	for (u32 left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		const char *word = read_string(capture, cursor);

		if (!cursor->overrun)
			vec_push(&capture->command, word ? word : "");
	}
}

static void read_event_names(struct capture *capture, struct cursor *cursor)
{
	u32 count = cursor_u32(cursor), attr_size = cursor_u32(cursor);

	for (u32 i = 0; i < count && !cursor->overrun; i++) {
		struct event described = event_parse(cursor_take(cursor, attr_size), cursor->swap);
		u32 id_count = cursor_u32(cursor);
		const char *name = read_string(capture, cursor);

		cursor_take_array(cursor, id_count, sizeof(u64));
		if (cursor->overrun || i >= capture->events.count)
			return;
		struct event *event = &capture->events.items[i];

		if (name && described.type == event->type && described.config == event->config)
			event->name = name;
	}
}

static void read_wall_clock(struct capture *capture, struct cursor *cursor)
{
	u32 version = cursor_u32(cursor);

	cursor_u32(cursor); /* which clock */
	u64 wall_clock = cursor_u64(cursor), at = cursor_u64(cursor);

	if (version == 1 && !cursor->overrun) {
		capture->wall_clock = wall_clock;
		capture->wall_clock_at = at;
	}
}

void feature_read(struct capture *capture, u64 feature, struct bytes section)
{
	struct cursor cursor = cursor_over(section, capture->swap);

	capture->is_stat |= feature == FEATURE_STAT;
	/* A pipe ends its list with an empty feature, whose number a later perf may give a use. */
	if (!section.size)
		return;
	switch (feature) {
	case FEATURE_TRACING_DATA:
		capture->tracing_data = section;
		break;
	case FEATURE_BUILD_ID:
		read_build_id_table(capture, &cursor);
		break;
	case FEATURE_HOSTNAME:
		capture->host = read_string(capture, &cursor);
		break;
	case FEATURE_OSRELEASE:
		capture->kernel = read_string(capture, &cursor);
		break;
	case FEATURE_VERSION:
		capture->perf_version = read_string(capture, &cursor);
		break;
	case FEATURE_ARCH:
		capture->arch_name = read_string(capture, &cursor);
		break;
	case FEATURE_NRCPUS:
		cursor_u32(&cursor); /* present, as opposed to online */
		capture->cpus = cursor_u32(&cursor);
		break;
	case FEATURE_CPUDESC:
		capture->cpu_model = read_string(capture, &cursor);
		break;
	case FEATURE_CMDLINE:
		read_command(capture, &cursor);
		break;
	case FEATURE_EVENT_DESC:
		read_event_names(capture, &cursor);
		break;
	case FEATURE_DIR_FORMAT:
		capture->wants_streams = true;
		break;
	case FEATURE_CLOCK_DATA:
		read_wall_clock(capture, &cursor);
		break;
	case FEATURE_PMU_MAPPINGS:
		pmu_read_types(capture, &cursor);
		break;
	case FEATURE_CPU_PMU_CAPS:
		pmu_read_cpu_capabilities(capture, &cursor);
		break;
	case FEATURE_PMU_CAPS:
		pmu_read_capabilities(capture, &cursor);
		break;
	case FEATURE_SIMPLEPERF_FILE:
	case FEATURE_SIMPLEPERF_META_INFO:
	case FEATURE_SIMPLEPERF_FILE2:
		cursor.overrun = !simpleperf_read_feature(capture, feature, section);
		break;
	default:
		break;
	}
	if (cursor.overrun)
		notes_add(&capture->damage, "feature section %u is damaged", (unsigned)feature);
}
