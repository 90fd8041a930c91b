#include "analysis/burst_text.h"

#include <inttypes.h>

#include "names/short_name.h"
#include "view/quantity.h"

#define MILLISECOND (NS_PER_SECOND / 1000)

const char *episode_kind_name(enum episode_kind kind)
{
	return kind == EPISODE_STALL ? "stall" : "burst";
}

const char *task_name(const struct timeline *timeline, u32 task)
{
	if (task == NO_ID || !timeline->tasks[task].name)
		return NULL;
	return interned(&timeline->view->strings, timeline->tasks[task].name);
}

void add_task(const struct timeline *timeline, u32 task, struct text *text)
{
	const char *name = task_name(timeline, task);

	text_add(text, name ? name : "[unnamed]");
	if (timeline->tasks[task].tid)
		text_format(text, " (%d)", (int)timeline->tasks[task].tid);
}

void add_timeline_load(const struct timeline *timeline, u64 load, struct text *text)
{
	if (timeline->weighs_time)
		add_duration(text, (double)load);
	else
		text_format(text, "%" PRIu64 " sample%s", load, plural(load));
}

static void describe_stall(const struct timeline *timeline, const struct episode *stall,
                           struct text *text)
{
	const struct view *view = timeline->view;

	if (stall->task == NO_ID)
		text_add(text, "the program");
	else
		add_task(timeline, stall->task, text);
	text_add(text, timeline->weighs_time ? " waited " : " has no samples for ");
	add_duration(text, (double)(stall->to - stall->from));
	if (stall->function != NO_ID) {
		text_add(text, " in ");
		add_fitted_name(text, frame_name(view, stall->function), 60);
	}
	if (stall->other_threads)
		text_format(text, ", like %u more thread%s", stall->other_threads,
		            plural(stall->other_threads));
	if (!timeline->weighs_time && view->filters)
		text_add(text, ", as filtered");
	if (view_health(view).lost)
		text_add(text, ", unless it is where records were lost");
}

void describe_burst(const struct timeline_report *report, const struct episode *burst,
                    struct text *text)
{
	const struct timeline *timeline = report->timeline;

	text_format(text, "%.3f s to %.3f s: ", in_seconds(burst->from), in_seconds(burst->to));
	if (burst->kind == EPISODE_STALL) {
		describe_stall(timeline, burst, text);
		return;
	}
	if (burst->function != NO_ID) {
		add_fitted_name(text, frame_name(report->view, burst->function), 60);
		text_format(text, " is in %.0f%% of its %s and %.0f%% of the rest; ",
		            100 * burst->share_inside, timeline->weighs_time ? "time" : "samples",
		            100 * burst->share_outside);
	}
	text_add_grouped(text, burst->samples);
	text_format(text, " samples at %.1f times the usual rate", MIN(burst->rate_ratio, 9999));
	if (task_name(timeline, burst->task)) {
		text_add(text, ", most in ");
		add_task(timeline, burst->task, text);
	}
}

/* Rounded outward, so that the range holds all of the burst: its end is not part of it. */
void add_burst_command(const struct timeline_report *report, const struct episode *burst,
                       const char *command, struct text *text)
{
	text_format(text, "coldflame %s %s %.3f,%.3f %s", command, report->time_option,
	            in_seconds(burst->from / MILLISECOND * MILLISECOND),
	            in_seconds((burst->to / MILLISECOND + 1) * MILLISECOND), report->arguments);
}
