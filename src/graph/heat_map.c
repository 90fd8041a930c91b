#include "graph/heat_map.h"

#include "analysis/diagnosis.h"
#include "graph/picture.h"
#include "view/quantity.h"

#define MOST_ROWS 50
#define MOST_COLUMNS 300
#define MAP_LEFT 70.0
#define MAP_TOP 70.0
#define MAP_HEIGHT 400.0
#define PAGE_WIDTH 1000.0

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
	u32 most = largest_count(counts, columns * rows);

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
		            in_seconds(i * step), counts[i], plural(counts[i]));
	}
	for (size_t column = 0; column < columns; column += columns / 15 + 1) {
		text_format(&words, "%g s", in_seconds(column * column_time));
		add_svg_text(out, MAP_LEFT + (double)column * width, MAP_TOP + MAP_HEIGHT + 15, "",
		             &words);
	}
	for (int fifth = 0; fifth <= 5; fifth++) {
		text_format(&words, "+%g s", in_seconds(column_time) * fifth / 5);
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
		add_burst_command(report, burst, "svg", &words);
		add_svg_text(out, 10, y + 17, " font-family=\"monospace\"", &words);
		y += 40;
	}
	text_add(&words, report->timeline->bursts.count ? "" : NO_BURSTS);
	add_svg_text(out, 10, y, "", &words);
	text_add(out, "</svg>\n");
}
