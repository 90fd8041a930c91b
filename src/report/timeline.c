#include "report/timeline.h"

#include <math.h>

#include "base/json.h"
#include "view/quantity.h"

#define WIDEST_SPARKLINE 100
#define JSON_STEPS 100
#define WAIT_FIGURES_WIDTH 65

static u64 step_for(const struct timeline *timeline, size_t steps)
{
	return (timeline->shown.to - timeline->shown.from) / steps + 1;
}

static char mark_of(const struct episode *episode)
{
	if (!episode)
		return '-';
	return episode->kind == EPISODE_STALL ? '#' : '^';
}

static const char *name_or_null(const struct view *view, u32 frame)
{
	return frame == NO_ID ? NULL : frame_name(view, frame);
}

/* Null if none was recorded. */
static const char *waker_of(const struct timeline *timeline, const struct long_wait *wait)
{
	u32 name = timeline->tasks[wait->sample->task].waker;

	return name ? interned(&timeline->view->strings, name) : NULL;
}

static void add_cell(struct text *line, struct text *cell, int width)
{
	text_format(line, "%s%*s", text_string(cell),
	            MAX(width - (int)text_width(text_bytes(cell)), 0) + 2, "");
	cell->count = 0;
}

static void add_longest_waits(const struct timeline *timeline, const struct terminal *terminal,
                              struct text *out)
{
	SCOPED(text) struct text cell = {0};

	set_tone(out, terminal, TONE_HEADING);
	text_format(out, "\nlongest waits\n%10s  %-8s  %-24s  %-15s  place", "from", "length",
	            "thread", "waker");
	add_fitted_line(out, terminal, 0, "");
	vec_each(wait, &timeline->waits) {
		const char *place = name_or_null(timeline->view, wait->place);
		const char *waker = waker_of(timeline, wait);

		text_format(out, "%8.3f s  ", in_seconds(wait->sample->time - timeline->origin));
		add_duration(&cell, (double)wait->sample->weight);
		add_cell(out, &cell, 8);
		add_task(timeline, wait->sample->task, &cell);
		add_cell(out, &cell, 24);
		text_add(&cell, waker ? waker : "-");
		add_cell(out, &cell, 15);
		add_function_line(out, terminal, WAIT_FIGURES_WIDTH, place ? place : "-", NULL);
	}
}

static void add_sparkline(const struct timeline *timeline, const struct terminal *terminal,
                          struct text *out)
{
	static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	size_t width = MIN(MIN(terminal->width, WIDEST_SPARKLINE), MAX(timeline->count / 4, 20));
	u64 step = step_for(timeline, width), from = timeline->shown.from;
	SCOPED(memory) u64 *loads = timeline_load(timeline, from, step, width);
	u64 most = largest_load(loads, width);

	text_add(out, "one column is ");
	add_duration(out, (double)step);
	text_add(out, "; the tallest has ");
	add_timeline_load(timeline, most, out);
	text_add(out, "\n\n");
	for (size_t i = 0; i < width; i++) {
		bool stands_out = episode_during(timeline, from + i * step, from + (i + 1) * step);

		set_tone(out, terminal, stands_out ? TONE_HOT : TONE_PLAIN);
		text_add(out, bars[(size_t)ceil(8 * share_of(loads[i], most))]);
	}
	add_fitted_line(out, terminal, 0, "");
	for (size_t i = 0; i < width; i++)
		text_add_char(out, mark_of(episode_during(timeline, from + i * step,
		                                          from + (i + 1) * step)));
	text_format(out, "\n%-10.3f%*.3f s\n\n", in_seconds(from - timeline->origin),
	            (int)MAX(width, 20) - 12, in_seconds(timeline->shown.to - timeline->origin));
}

void write_timeline_text(const struct timeline_report *report, const struct terminal *terminal,
                         struct writer *writer)
{
	struct text *out = &writer->text;

	add_total(out, report->view, NULL);
	text_add_char(out, '\n');
	add_sparkline(report->timeline, terminal, out);
	vec_each(burst, &report->timeline->episodes) {
		set_tone(out, terminal, TONE_HEADING);
		text_format(out, "%s from ", episode_kind_name(burst->kind));
		describe_burst(report, burst, out);
		add_fitted_line(out, terminal, 0, "");
		text_add(out, "  ");
		add_burst_command(report, burst, "svg", out);
		/* diff sets a window against the rest of one input only, and needs many samples. */
		if (report->view->sources.count == 1 && burst->kind == EPISODE_BURST) {
			text_add(out, "\n  ");
			add_burst_command(report, burst, "diff", out);
		}
		text_add_char(out, '\n');
	}
	if (!report->timeline->episodes.count)
		text_add(out, NO_BURSTS "\n");
	if (report->timeline->waits.count)
		add_longest_waits(report->timeline, terminal, out);
}

static json_t *tid_json(const struct timeline *timeline, u32 task)
{
	if (task == NO_ID || !view_has(timeline->view, HAS_TIDS))
		return json_null();
	return json_integer((int)timeline->tasks[task].tid);
}

static json_t *episode_json(const struct timeline_report *report, const struct episode *episode)
{
	SCOPED(text) struct text command = {0};

	add_burst_command(report, episode, "svg", &command);
	return json_pack(
		"{ss sf sf ss? ss? so so sf sf sf ss}", "kind", episode_kind_name(episode->kind),
		"from", in_seconds(episode->from), "to", in_seconds(episode->to), "function",
		name_or_null(report->view, episode->function), "thread",
		task_name(report->timeline, episode->task), "tid",
		tid_json(report->timeline, episode->task), "samples", json_count(episode->samples),
		"share_inside", episode->share_inside, "share_outside", episode->share_outside,
		"rate_ratio", episode->rate_ratio, "command", text_string(&command));
}

static json_t *wait_json(const struct timeline *timeline, const struct long_wait *wait)
{
	struct window window = sample_window(timeline, wait->sample);
	u32 task = wait->sample->task;

	return json_pack(
		"{sf sf ss? so ss? ss?}", "from", in_seconds(window.from - timeline->origin), "to",
		in_seconds(window.to - timeline->origin), "thread", task_name(timeline, task),
		"tid", tid_json(timeline, task), "site", name_or_null(timeline->view, wait->place),
		"waker", waker_of(timeline, wait));
}

static json_t *seconds_json(const struct timeline *timeline, u64 step)
{
	if (!timeline->weighs_time)
		return json_null();
	SCOPED(memory) u64 *loads = timeline_load(timeline, timeline->shown.from, step, JSON_STEPS);
	json_t *seconds = json_array();

	for (size_t i = 0; i < JSON_STEPS; i++)
		json_array_append_new(seconds, json_real(in_seconds(loads[i])));
	return seconds;
}

void write_timeline_json(const struct timeline_report *report, struct writer *writer)
{
	const struct timeline *timeline = report->timeline;
	u64 step = step_for(timeline, JSON_STEPS);
	SCOPED(memory)
	u32 *counts = timeline_count(timeline, timeline->shown.from, step, JSON_STEPS);
	json_t *bursts = json_array(), *samples = json_array(), *waits = json_array();

	for (size_t i = 0; i < JSON_STEPS; i++)
		json_array_append_new(samples, json_count(counts[i]));
	vec_each(episode, &timeline->episodes)
		json_array_append_new(bursts, episode_json(report, episode));
	vec_each(wait, &timeline->waits)
		json_array_append_new(waits, wait_json(timeline, wait));
	write_json(json_pack("{si sf sf sf so so so so}", "version", JSON_VERSION, "from",
	                     in_seconds(timeline->shown.from - timeline->origin), "to",
	                     in_seconds(timeline->shown.to - timeline->origin), "step",
	                     in_seconds(step), "samples", samples, "seconds",
	                     seconds_json(timeline, step), "bursts", bursts, "waits", waits),
	           writer);
}
