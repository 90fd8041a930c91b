#include "report/timeline.h"

#include <math.h>

#include "analysis/diagnosis.h"
#include "base/json.h"
#include "graph/picture.h"
#include "report/quantity.h"

#define MILLISECOND (NS_PER_SECOND / 1000)
#define WIDEST_SPARKLINE 100
#define JSON_STEPS 100
#define MOST_ROWS 50
#define MOST_COLUMNS 300
#define MAP_LEFT 70.0
#define MAP_TOP 70.0
#define MAP_HEIGHT 400.0
#define PAGE_WIDTH 1000.0
#define NO_BURSTS "No bursts: neither the rate nor the mix of functions departs from the rest."

static double seconds(u64 nanoseconds)
{
	return (double)nanoseconds / NS_PER_SECOND;
}

static u64 step_for(const struct timeline *timeline, size_t steps)
{
	return (timeline->shown.to - timeline->shown.from) / steps + 1;
}

static u32 largest(const u32 *counts, size_t size)
{
	u32 most = 1;

	while (size--)
		most = MAX(most, counts[size]);
	return most;
}

/* `from` and `to` are on the capture's clock. */
static bool touches_burst(const struct timeline *timeline, u64 from, u64 to)
{
	vec_each(burst, &timeline->bursts)
		if (timeline->origin + burst->from < to && timeline->origin + burst->to >= from)
			return true;
	return false;
}

static void describe_burst(const struct timeline_report *report, const struct burst *burst,
                           struct text *text)
{
	text_format(text, "%.3f s to %.3f s: ", seconds(burst->from), seconds(burst->to));
	if (burst->function != NO_ID) {
		text_add_shortened(text, frame_name(report->view, burst->function), 60);
		text_format(text, " is in %.0f%% of its samples and %.0f%% of the rest; ",
		            100 * burst->share_inside, 100 * burst->share_outside);
	}
	text_add_grouped(text, burst->samples);
	text_format(text, " samples at %.1f times the usual rate", MIN(burst->rate_ratio, 9999));
}

/* Rounded outward, so that the range holds all of the burst: its end is not part of it. */
static void add_command(const struct timeline_report *report, const struct burst *burst,
                        const char *command, struct text *text)
{
	text_format(text, "coldflame %s %s %.3f,%.3f %s", command, report->time_option,
	            seconds(burst->from / MILLISECOND * MILLISECOND),
	            seconds((burst->to / MILLISECOND + 1) * MILLISECOND), report->arguments);
}

static void add_sparkline(const struct timeline *timeline, const struct terminal *terminal,
                          struct text *out)
{
	static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	size_t width = MIN(MIN(terminal->width, WIDEST_SPARKLINE), MAX(timeline->count / 4, 20));
	u64 step = step_for(timeline, width), from = timeline->shown.from;
	SCOPED(memory) u32 *counts = timeline_count(timeline, from, step, width);
	u32 most = largest(counts, width);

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
	text_format(out, "\n%-10.3f%*.3f s\n\n", seconds(from - timeline->origin),
	            (int)MAX(width, 20) - 12, seconds(timeline->shown.to - timeline->origin));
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
		add_command(report, burst, "svg", out);
		/* diff sets a window against the rest of one input only. */
		if (report->view->sources.count == 1) {
			text_add(out, "\n  ");
			add_command(report, burst, "diff", out);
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

		add_command(report, burst, "svg", &command);
		json_array_append_new(
			bursts,
			json_pack("{sf sf ss? so sf sf sf ss}", "from", seconds(burst->from), "to",
		                  seconds(burst->to), "function",
		                  burst->function == NO_ID
		                          ? NULL
		                          : frame_name(report->view, burst->function),
		                  "samples", json_count(burst->samples), "share_inside",
		                  burst->share_inside, "share_outside", burst->share_outside,
		                  "rate_ratio", burst->rate_ratio, "command",
		                  text_string(&command)));
	}
	write_json(json_pack("{si sf sf sf so so}", "version", JSON_VERSION, "from",
	                     seconds(timeline->shown.from - timeline->origin), "to",
	                     seconds(timeline->shown.to - timeline->origin), "step", seconds(step),
	                     "samples", samples, "bursts", bursts),
	           writer);
}

static void add_svg_text(struct text *out, double x, double y, const char *attributes,
                         struct text *words)
{
	text_format(out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
	add_xml(out, text_bytes(words));
	text_add(out, "</text>\n");
	words->count = 0;
}

/* Time runs up each column and then on to the next, so that short events show in a long capture. */
static void draw_heat_map(const struct timeline *timeline, struct text *out)
{
	u64 column_time = NS_PER_SECOND, length = timeline->shown.to - timeline->origin;

	while (length / column_time >= MOST_COLUMNS)
		column_time *= 10;
	while (column_time > 1000000 && length / column_time < 3)
		column_time /= 10;
	size_t columns = length / column_time + 1,
	       rows = timeline->count / columns >= 8 * MOST_ROWS ? MOST_ROWS : 20;
	double width = MIN((PAGE_WIDTH - MAP_LEFT - 20) / (double)columns, 60),
	       height = MAP_HEIGHT / (double)rows;
	u64 step = column_time / rows;
	SCOPED(memory)
	u32 *counts = timeline_count(timeline, timeline->origin, step, columns * rows);
	SCOPED(text) struct text words = {0};
	u32 most = largest(counts, columns * rows);

	for (size_t i = 0; i < columns * rows && i * step <= length; i++) {
		size_t column = i / rows;
		bool in_burst = touches_burst(timeline, timeline->origin + i * step,
		                              timeline->origin + (i + 1) * step);

		text_format(out,
		            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
		            "fill=\"#%06x\"%s><title>%.3f s: %u sample%s</title></rect>\n",
		            MAP_LEFT + (double)column * width,
		            MAP_TOP + MAP_HEIGHT - (double)(i % rows + 1) * height, width - 0.5,
		            height - 0.5, heat_color(share_of(counts[i], most)),
		            in_burst ? " stroke=\"#1f62b8\" stroke-width=\"1.5\"" : "",
		            seconds(i * step), counts[i], plural(counts[i]));
	}
	for (size_t column = 0; column < columns; column += columns / 15 + 1) {
		text_format(&words, "%g s", seconds(column * column_time));
		add_svg_text(out, MAP_LEFT + (double)column * width, MAP_TOP + MAP_HEIGHT + 15, "",
		             &words);
	}
	for (int fifth = 0; fifth <= 5; fifth++) {
		text_format(&words, "+%g s", seconds(column_time) * fifth / 5);
		add_svg_text(out, MAP_LEFT - 6, MAP_TOP + MAP_HEIGHT * (1 - fifth / 5.0) + 4,
		             " text-anchor=\"end\"", &words);
	}
	text_format(
		&words,
		"Time runs up each column. The darkest cell has %u sample%s; bursts are outlined.",
		most, plural(most));
	add_svg_text(out, 10, MAP_TOP + MAP_HEIGHT + 38, "", &words);
}

void write_timeline_svg(const struct timeline_report *report, struct writer *writer)
{
	double y = MAP_TOP + MAP_HEIGHT + 62;
	SCOPED(text) struct text words = {0}, flaws = {0};
	struct text *out = &writer->text;

	text_format(out,
	            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg "
	            "xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
	            "font-family=\"sans-serif\" font-size=\"12\" fill=\"#23272e\">\n<rect "
	            "width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
	            PAGE_WIDTH, y + 40 * (double)report->timeline->bursts.count + 15);
	add_view_name(report->view, false, &words);
	add_svg_text(out, 10, 24, " font-size=\"17\" font-weight=\"bold\"", &words);
	add_total(&words, report->view, NULL);
	summarize_health(report->view, &flaws);
	text_format(&words, "%s%s", flaws.count ? " · " : "", text_string(&flaws));
	add_svg_text(out, 10, 44, "", &words);
	draw_heat_map(report->timeline, out);
	vec_each(burst, &report->timeline->bursts) {
		describe_burst(report, burst, &words);
		add_svg_text(out, 10, y, " font-weight=\"bold\"", &words);
		add_command(report, burst, "svg", &words);
		add_svg_text(out, 10, y + 17, " font-family=\"monospace\"", &words);
		y += 40;
	}
	text_add(&words, report->timeline->bursts.count ? "" : NO_BURSTS);
	add_svg_text(out, 10, y, "", &words);
	text_add(out, "</svg>\n");
}
