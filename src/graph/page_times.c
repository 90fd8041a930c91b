#include "graph/page_times.h"

#include "analysis/burst_text.h"
#include "view/quantity.h"

#define MILLISECOND (NS_PER_SECOND / 1000)

static u64 elapsed(u64 time, const struct source *source)
{
	return time - MIN(time, source->recording_start);
}

/* The part of a source that the options keep. An open end is UINT64_MAX. */
static struct window given_window(const struct event_view *event, const struct source *source)
{
	const struct time_range *range = event->options.query.time_range;

	if (!range)
		return ALL_TIME;
	struct window window = time_range_window(range, source);

	if (window.to >= FIRST_MADE_UP_TIME)
		return (struct window){elapsed(window.from, source), UINT64_MAX};
	return (struct window){elapsed(window.from, source), elapsed(window.to, source)};
}

static const struct source *first_timed_source(const struct view *view)
{
	vec_each(added, &view->sources)
		if (added->source->recording_start)
			return added->source;
	return NULL;
}

bool page_can_have_times(const struct event_views *views, struct notes *notes)
{
	const struct event_view *event = views->list.items[0];
	const struct source *first = first_timed_source(&event->view);

	if (!first)
		return false;
	struct window common = given_window(event, first);

	vec_each(added, &event->view.sources) {
		const struct source *source = added->source;

		if (source->why_empty)
			continue;
		if (!source_has(source, HAS_TIMES | HAS_SAMPLE_ORDER)) {
			notes_add(notes, "Time is not shown, because %s has none.", source->name);
			return false;
		}
		struct window window = given_window(event, source);

		if (window.from != common.from || window.to != common.to) {
			notes_add(notes, "Time is not shown, because the given range lies "
			                 "differently in each input.");
			return false;
		}
	}
	return true;
}

json_t *describe_event_span(const struct view *view)
{
	struct window all = {UINT64_MAX, 0};

	vec_each(added, &view->sources) {
		const struct source *source = added->source;
		struct span span = {0};

		for (size_t i = 0; i < source->events.count; i++)
			if (added->event_roles[i] != ROLE_NONE)
				span_include(&span, source->events.items[i].span);
		if (!span.first)
			span = (struct span){source->first_time, source->last_time};
		if (span.first)
			all = (struct window){MIN(all.from, elapsed(span.first, source)),
			                      MAX(all.to, elapsed(span.last, source))};
	}
	return json_pack("[ff]", (double)MIN(all.from, all.to), (double)all.to);
}

/* When the recording started, in milliseconds since 1970; null unless all inputs agree. */
static json_t *describe_wall_clock(const struct view *view)
{
	u64 earliest = UINT64_MAX, latest = 0;

	vec_each(added, &view->sources) {
		const struct source *source = added->source;

		if (source->why_empty)
			continue;
		if (!source->wall_clock)
			return json_null();
		u64 start = source->wall_clock - elapsed(source->first_time, source);

		earliest = MIN(earliest, start);
		latest = MAX(latest, start);
	}
	if (earliest > latest || latest - earliest > MILLISECOND)
		return json_null();
	return json_real((double)earliest * 1000 / NS_PER_SECOND);
}

/* Widened to whole steps. */
static json_t *describe_bursts(const struct view *view, u64 step)
{
	SCOPED(timeline) struct timeline timeline;
	json_t *list = json_array();
	struct error has_no_times;

	if (!timeline_build(&timeline, view, &has_no_times))
		return list;
	vec_each(burst, &timeline.episodes) {
		SCOPED(text) struct text words = {0};
		u64 from = burst->from / step * step, to = (burst->to / step + 1) * step;
		const char *kind = episode_kind_name(burst->kind);
		bool has_name = burst->function != NO_ID;

		describe_burst(&(struct timeline_report){view, &timeline}, burst, &words);
		json_array_append_new(list,
		                      json_pack("{ss sf sf ss ss}", "kind", kind, "from",
		                                (double)from, "to", (double)to, "name",
		                                has_name ? frame_name(view, burst->function) : kind,
		                                "description", text_string(&words)));
	}
	return list;
}

json_t *describe_page_times(const struct event_views *views, const struct page_rows *rows,
                            const struct view *shown, struct notes *notes)
{
	const struct event_view *event = views->list.items[0];
	SCOPED(text) struct text step = {0};

	if (!rows->step)
		return json_null();
	struct window window = given_window(event, first_timed_source(&event->view));

	add_duration(&step, (double)rows->step);
	if (rows->is_coarse)
		notes_add(
			notes,
			"To keep the page small, time is coarsened to steps of %s. Ranges snap to "
			"them, and totals are exact.",
			text_string(&step));
	return json_pack("{sf sf s[fo] so so}", "step", (double)rows->step, "end",
	                 (double)rows->end, "given", (double)window.from,
	                 window.to == UINT64_MAX ? json_null() : json_real((double)window.to),
	                 "wallClock", describe_wall_clock(shown), "bursts",
	                 describe_bursts(shown, rows->step));
}
