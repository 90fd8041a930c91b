#include "graph/heat_map.h"

#include "analysis/diagnosis.h"
#include "graph/picture.h"
#include "view/quantity.h"

#define MOST_ROWS 50
#define MOST_COLUMNS 300
#define MAP_LEFT 70.0
#define MAP_HEIGHT 400.0
#define PAGE_WIDTH 1000.0
#define MARGIN 10.0

/* On a dark background a cell shows its heat by opacity, so that an empty one is dark. */
#define STYLE                                                                                      \
	"<style>@media (prefers-color-scheme: dark) {\n"                                           \
	".coldflame-timeline { fill: #dfe3e8; background: #16181d }\n"                             \
	".coldflame-timeline .paper { fill: #16181d }\n"                                           \
	".coldflame-timeline .cells rect { fill: #d9771c; fill-opacity: calc(.08 + .92 * "         \
	"var(--heat)) }\n"                                                                         \
	".coldflame-timeline .cells [stroke] { stroke: #fff }\n"                                   \
	"}</style>\n"

struct font {
	const char *attributes;
	double line_height, character_width; /* the latter on the generous side */
};

static const struct font title_font = {" font-size=\"17\" font-weight=\"bold\"", 21, 12.5},
			 plain_font = {"", 17, 7.4}, bold_font = {" font-weight=\"bold\"", 17, 8.4},
			 command_font = {" font-family=\"monospace\"", 17, 12 * CHARACTER_WIDTH};

static void add_svg_text(struct text *out, double x, double y, const char *attributes,
                         struct text *words)
{
	text_format(out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
	add_xml(out, text_bytes(words));
	text_add(out, "</text>\n");
	words->count = 0;
}

/* At most `room` bytes, up to a space if there is one, and never half a character. */
static struct bytes first_line(struct bytes words, size_t room)
{
	if (words.size <= room)
		return words;
	const u8 *space = memrchr(words.data, ' ', room);
	size_t size = space ? (size_t)(space - words.data) + 1 : room;

	while (size > 1 && (words.data[size] & 0xc0) == 0x80)
		size--;
	return bytes_slice(words, 0, size);
}

/* Draws below `*y`, and moves that on. It is one element, so that a command is copied whole. */
static void add_paragraph(struct text *out, double *y, const struct font *font, struct text *words)
{
	size_t room = (size_t)((PAGE_WIDTH - 2 * MARGIN) / font->character_width);
	struct bytes line = first_line(text_bytes(words), room);

	*y += font->line_height;
	text_format(out, "<text x=\"%g\" y=\"%g\"%s>", MARGIN, *y, font->attributes);
	add_xml(out, line);
	for (struct bytes rest = bytes_from(text_bytes(words), line.size); rest.size;
	     rest = bytes_from(rest, line.size)) {
		line = first_line(rest, room);
		*y += font->line_height;
		text_format(out, "<tspan x=\"%g\" y=\"%g\">", MARGIN, *y);
		add_xml(out, line);
		text_add(out, "</tspan>");
	}
	text_add(out, "</text>\n");
	words->count = 0;
}

/* Time runs up each column and then on to the next, so that short events show in a long capture. */
struct grid {
	u64 start; /* of the first column, after the timeline's origin */
	u64 column_time;
	size_t columns, rows;
	double top, column_width;
};

static struct grid grid_of(const struct timeline *timeline, double top)
{
	u64 from = timeline->shown.from - timeline->origin;
	u64 length = timeline->shown.to - timeline->shown.from;
	struct grid grid = {.column_time = NS_PER_SECOND, .top = top};

	while (length / grid.column_time >= MOST_COLUMNS)
		grid.column_time *= 10;
	while (grid.column_time > 1000000 && length / grid.column_time < 3)
		grid.column_time /= 10;
	grid.start = from - from % grid.column_time;
	grid.columns = (from + length - grid.start) / grid.column_time + 1;
	grid.rows = timeline->count / grid.columns >= 8 * MOST_ROWS ? MOST_ROWS : 20;
	grid.column_width = MIN((PAGE_WIDTH - MAP_LEFT - 20) / (double)grid.columns, 60);
	return grid;
}

/* Returns the largest load. Time outside the samples has no cells: a filter may have cut it. */
static u64 draw_cells(const struct timeline *timeline, const struct grid *grid, struct text *out)
{
	size_t rows = grid->rows, cells = grid->columns * rows;
	u64 step = grid->column_time / rows, start = timeline->origin + grid->start;
	double height = MAP_HEIGHT / (double)rows;
	SCOPED(memory) u64 *loads = timeline_load(timeline, start, step, cells);
	u64 most = largest_load(loads, cells);

	text_add(out, "<g class=\"cells\">\n");
	for (size_t i = (timeline->shown.from - start) / step;
	     i <= (timeline->shown.to - start) / step; i++) {
		size_t column = i / rows;
		bool in_burst = episode_during(timeline, start + i * step, start + (i + 1) * step);
		double heat = share_of(loads[i], most);

		text_format(out,
		            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
		            "style=\"--heat:%.2f\" fill=\"#%06x\"%s><title>%.3f s: ",
		            MAP_LEFT + (double)column * grid->column_width,
		            grid->top + MAP_HEIGHT - (double)(i % rows + 1) * height,
		            grid->column_width - 0.5, height - 0.5, heat, heat_color(heat),
		            in_burst ? " stroke=\"#1f62b8\" stroke-width=\"1.5\"" : "",
		            in_seconds(grid->start + i * step));
		add_timeline_load(timeline, loads[i], out);
		text_add(out, "</title></rect>\n");
	}
	text_add(out, "</g>\n");
	return most;
}

static void draw_axes(const struct grid *grid, struct text *out)
{
	SCOPED(text) struct text words = {0};
	double free_from = 0;

	for (size_t column = 0; column < grid->columns; column += grid->columns / 15 + 1) {
		double x = MAP_LEFT + (double)column * grid->column_width;

		words.count = 0;
		text_format(&words, "%.10g s",
		            in_seconds(grid->start + column * grid->column_time));
		double end = x + (double)words.count * plain_font.character_width;

		if (x < free_from || end > PAGE_WIDTH)
			continue;
		free_from = end;
		add_svg_text(out, x, grid->top + MAP_HEIGHT + 15, "", &words);
	}
	words.count = 0;
	for (int fifth = 0; fifth <= 5; fifth++) {
		text_format(&words, "+%g s", in_seconds(grid->column_time) * fifth / 5);
		add_svg_text(out, MAP_LEFT - 6, grid->top + MAP_HEIGHT * (1 - fifth / 5.0) + 4,
		             " text-anchor=\"end\"", &words);
	}
}

/* Returns its height. */
static double draw_page(const struct timeline_report *report, struct text *out)
{
	const struct timeline *timeline = report->timeline;
	SCOPED(text) struct text words = {0}, flaws = {0};
	double y = 3;

	add_view_name(report->view, false, &words);
	add_paragraph(out, &y, &title_font, &words);
	y += 3;
	add_total(&words, report->view, NULL);
	if (report->view->filters)
		text_format(&words, " · with %s", report->view->filters);
	summarize_health(report->view, &flaws);
	text_format(&words, "%s%s", flaws.count ? " · " : "", text_string(&flaws));
	add_paragraph(out, &y, &plain_font, &words);

	struct grid grid = grid_of(timeline, y + 26);
	u64 most = draw_cells(timeline, &grid, out);

	draw_axes(&grid, out);
	y = grid.top + MAP_HEIGHT + 21;
	text_add(&words, "Time runs up each column. The fullest cell has ");
	add_timeline_load(timeline, most, &words);
	text_add(&words, "; bursts and stalls are outlined.");
	add_paragraph(out, &y, &plain_font, &words);
	vec_each(burst, &timeline->episodes) {
		y += 6;
		describe_burst(report, burst, &words);
		add_paragraph(out, &y, &bold_font, &words);
		add_burst_command(report, burst, "svg", &words);
		add_paragraph(out, &y, &command_font, &words);
	}
	if (!timeline->episodes.count) {
		text_add(&words, NO_BURSTS);
		add_paragraph(out, &y, &plain_font, &words);
	}
	return y + 15;
}

void write_timeline_svg(const struct timeline_report *report, struct writer *writer)
{
	SCOPED(text) struct text page = {0};
	double height = draw_page(report, &page);
	struct text *out = &writer->text;

	text_format(out,
	            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg "
	            "xmlns=\"http://www.w3.org/2000/svg\" class=\"coldflame-timeline\" "
	            "width=\"%g\" height=\"%g\" "
	            "viewBox=\"0 0 %g %g\" font-family=\"sans-serif\" font-size=\"12\" "
	            "fill=\"#23272e\">\n",
	            PAGE_WIDTH, height, PAGE_WIDTH, height);
	text_add(out,
	         STYLE "<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	text_add_bytes(out, text_bytes(&page));
	text_add(out, "</svg>\n");
}
