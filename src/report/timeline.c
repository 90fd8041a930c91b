#include "report/timeline.h"

#include "base/json.h"
#include "view/quantity.h"

#define WIDEST_SPARKLINE 100
#define JSON_STEPS 100

static u64 step_for(const struct timeline *timeline, size_t steps)
{
	return (timeline->shown.to - timeline->shown.from) / steps + 1;
}

static void add_sparkline(const struct timeline *timeline, const struct terminal *terminal,
                          struct text *out)
{
	static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	size_t width = MIN(MIN(terminal->width, WIDEST_SPARKLINE), MAX(timeline->count / 4, 20));
	u64 step = step_for(timeline, width), from = timeline->shown.from;
	SCOPED(memory) u32 *counts = timeline_count(timeline, from, step, width);
	u32 most = largest_count(counts, width);

	text_add(out, "one column is ");
	add_duration(out, (double)step);
	text_format(out, "; the tallest has %u sample%s\n\n", most, plural(most));
	for (size_t i = 0; i < width; i++) {
		set_tone(out, terminal,
		         touches_burst(timeline, from + i * step, from + (i + 1) * step)
		                 ? TONE_HOT
		                 : TONE_PLAIN);
		text_add(out, bars[(8 * (u64)counts[i] + most - 1) / most]);
	}
	add_fitted_line(out, terminal, 0, "");
	for (size_t i = 0; i < width; i++)
		text_add_char(out, touches_burst(timeline, from + i * step, from + (i + 1) * step)
		                           ? '^'
		                           : '-');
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
	vec_each(burst, &report->timeline->bursts) {
		set_tone(out, terminal, TONE_HEADING);
		text_add(out, "burst from ");
		describe_burst(report, burst, out);
		add_fitted_line(out, terminal, 0, "");
		text_add(out, "  ");
		add_burst_command(report, burst, "svg", out);
		/* diff sets a window against the rest of one input only. */
		if (report->view->sources.count == 1) {
			text_add(out, "\n  ");
			add_burst_command(report, burst, "diff", out);
		}
		text_add_char(out, '\n');
	}
	if (!report->timeline->bursts.count)
		text_add(out, NO_BURSTS "\n");
}

void write_timeline_json(const struct timeline_report *report, struct writer *writer)
{
	const struct timeline *timeline = report->timeline;
	u64 step = step_for(timeline, JSON_STEPS);
	SCOPED(memory)
	u32 *counts = timeline_count(timeline, timeline->shown.from, step, JSON_STEPS);
	json_t *bursts = json_array(), *samples = json_array();

	for (size_t i = 0; i < JSON_STEPS; i++)
		json_array_append_new(samples, json_count(counts[i]));
	vec_each(burst, &timeline->bursts) {
		SCOPED(text) struct text command = {0};

		add_burst_command(report, burst, "svg", &command);
		json_array_append_new(
			bursts,
			json_pack("{sf sf ss? so sf sf sf ss}", "from", in_seconds(burst->from),
		                  "to", in_seconds(burst->to), "function",
		                  burst->function == NO_ID
		                          ? NULL
		                          : frame_name(report->view, burst->function),
		                  "samples", json_count(burst->samples), "share_inside",
		                  burst->share_inside, "share_outside", burst->share_outside,
		                  "rate_ratio", burst->rate_ratio, "command",
		                  text_string(&command)));
	}
	write_json(json_pack("{si sf sf sf so so}", "version", JSON_VERSION, "from",
	                     in_seconds(timeline->shown.from - timeline->origin), "to",
	                     in_seconds(timeline->shown.to - timeline->origin), "step",
	                     in_seconds(step), "samples", samples, "bursts", bursts),
	           writer);
}
