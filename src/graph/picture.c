#include "graph/picture.h"

#include <math.h>

#include "analysis/comparison_text.h"
#include "graph/ratio_colors.h"
#include "names/short_name.h"
#include "view/quantity.h"
#include "view/reshape.h"

/* Beyond these the thinnest frames are left to the viewer. */
#define MOST_BOXES 9000
#define TALLEST_PICTURE 30000
#define LONGEST_TOOLTIP_NAME 240
#define LABEL_PADDING 3

struct drawing {
	const struct graph *graph;
	const struct layout *layout;
	struct text *out, scratch;
	double pixels_per_weight, thinnest;
	size_t rows;
};

void add_xml(struct text *out, struct bytes printable)
{
	vec_reserve(out, strlen("&amp;") * printable.size);
	char *to = out->items + out->count;

	for (size_t i = 0; i < printable.size; i++) {
		char byte = (char)printable.data[i];

		if (byte == '&')
			to = mempcpy(to, "&amp;", strlen("&amp;"));
		else if (byte == '<')
			to = mempcpy(to, "&lt;", strlen("&lt;"));
		else if (byte == '>')
			to = mempcpy(to, "&gt;", strlen("&gt;"));
		else
			*to++ = byte;
	}
	out->count = (size_t)(to - out->items);
}

static const char *name_of(const struct drawing *drawing, u32 node)
{
	return node == ROOT ? "all"
	                    : frame_name(drawing->graph->view,
	                                 drawing->layout->tree->nodes.items[node].item);
}

static void describe_amount(const struct drawing *drawing, u32 node, struct text *tip)
{
	const struct view *view = drawing->graph->view;
	struct amount amount = drawing->layout->totals[node];
	u64 joined = node_weight(&drawing->layout->joined_totals, node);

	add_quantity(tip, view, amount.weight, drawing->graph->options->count_name);
	if (view->counts_samples && view->unit != UNIT_SAMPLES) {
		text_add(tip, ", ");
		text_add_grouped(tip, amount.samples);
		text_add(tip, " sample");
		text_add(tip, plural(amount.samples));
	}
	text_add(tip, ", ");
	text_add_fixed(tip, 100 * share_of(amount.weight, drawing->layout->totals[ROOT].weight), 2);
	text_add_char(tip, '%');
	if (drawing->graph->other)
		describe_ratio(drawing->graph, drawing->layout, node, tip);
	else if (view->counts_samples && amount.samples < FEW_SAMPLES && !view_is_measured(view))
		text_add(tip, "; too few samples to trust");
	if (joined)
		text_format(tip, "; %.2f%% of it from joined stacks",
		            100 * share_of(joined, amount.weight));
}

static void describe_difference(const struct drawing *drawing, const char *what,
                                const struct difference *difference, struct text *tip)
{
	const struct graph *graph = drawing->graph;

	text_add(tip, what);
	add_quantity(tip, graph->view, rounded_weight(scaled_before(graph->comparison, difference)),
	             graph->options->count_name);
	text_add(tip, " → ");
	add_quantity(tip, graph->view, difference->amounts[AFTER].weight,
	             graph->options->count_name);
	text_add(tip, ", ");
	add_change(tip, relative_change(graph->comparison, difference));
	if (difference->verdict == VERDICT_CHANGED && graph->comparison->judges_noise) {
		text_add(tip, ", 95%: ");
		add_interval(tip, graph->comparison, difference);
	}
	if (difference->verdict != VERDICT_CHANGED &&
	    absolute_change(graph->comparison, difference) != 0)
		text_add(tip,
		         difference->verdict == VERDICT_NOISE && graph->comparison->judges_noise
		                 ? ", within noise"
		                 : ", small");
}

static bool is_on_one_side(const struct comparison *comparison, u32 node)
{
	return comparison && !(comparison->totals[node].amounts[BEFORE].weight &&
	                       comparison->totals[node].amounts[AFTER].weight);
}

static void add_tooltip(struct drawing *drawing, u32 node)
{
	const struct comparison *comparison = drawing->graph->comparison;
	struct text *tip = &drawing->scratch;

	tip->count = 0;
	add_fitted_name(tip, name_of(drawing, node), LONGEST_TOOLTIP_NAME);
	text_add(tip, " (");
	if (!comparison) {
		describe_amount(drawing, node, tip);
	} else {
		describe_difference(drawing, "total ", &comparison->totals[node], tip);
		if (comparison->selves[node].amounts[BEFORE].weight ||
		    comparison->selves[node].amounts[AFTER].weight)
			describe_difference(drawing, "; self ", &comparison->selves[node], tip);
	}
	text_add_char(tip, ')');
	add_xml(drawing->out, text_bytes(tip));
}

static double top_of_row(const struct drawing *drawing, size_t row)
{
	const struct graph_options *options = drawing->graph->options;

	return options->grows_up ? -options->row_height * (double)(row + 1)
	                         : options->row_height * (double)row;
}

static void add_attribute(struct text *out, const char *name, double pixels)
{
	i64 tenths = llround(10 * pixels);

	text_add(out, name);
	text_add(out, tenths < 0 ? "=\"-" : "=\"");
	add_weight(out, (u64)llabs(tenths), 1);
	text_add_char(out, '"');
}

static void add_fill(struct text *out, u32 color)
{
	text_add(out, " fill=\"#");
	for (int shift = 20; shift >= 0; shift -= 4)
		text_add_char(out, "0123456789abcdef"[color >> shift & 15]);
	text_add_char(out, '"');
}

static void open_rectangle(struct drawing *drawing, double x, size_t row, double width, u32 color)
{
	struct text *out = drawing->out;

	text_add(out, "</title><rect");
	add_attribute(out, " x", x);
	add_attribute(out, " y", top_of_row(drawing, row));
	/* A gap tells neighbours apart, where there is room for one. */
	add_attribute(out, " width", width > 3 ? width - 0.6 : MAX(width, 0.1));
	add_attribute(out, " height", drawing->graph->options->row_height - 1);
	add_fill(out, color);
	drawing->rows = MAX(drawing->rows, row + 1);
}

static void add_label(struct drawing *drawing, u32 node, double x, size_t row, double width)
{
	const struct graph *graph = drawing->graph;
	double room =
		floor((width - 2 * LABEL_PADDING) / (CHARACTER_WIDTH * graph->options->font_size));
	const struct difference *difference =
		graph->comparison ? shown_difference(graph->comparison, node) : NULL;
	SCOPED(text) struct text change = {0};
	struct text *label = &drawing->scratch, *out = drawing->out;

	if (room < 3)
		return;
	if (difference &&
	    (difference->verdict == VERDICT_CHANGED || is_on_one_side(graph->comparison, node))) {
		text_add(&change, difference == &graph->comparison->totals[node] ? " " : " self ");
		add_change(&change, relative_change(graph->comparison, difference));
	}
	/* The colour and the outline tell of the change too, but nothing else names the frame. */
	if (change.count && (double)(change.count + own_name_width(name_of(drawing, node))) > room)
		change.count = 0;
	label->count = 0;
	add_fitted_name(label, name_of(drawing, node), (size_t)room - change.count);
	text_add_bytes(label, text_bytes(&change));
	text_add(out, "<text");
	add_attribute(out, " x", x + LABEL_PADDING);
	add_attribute(out, " y",
	              top_of_row(drawing, row) + (graph->options->row_height - 1) / 2 +
	                      0.35 * graph->options->font_size);
	text_add_char(out, '>');
	add_xml(out, text_bytes(label));
	text_add(out, "</text>");
}

static u32 color_of_node(const struct drawing *drawing, u32 node)
{
	const struct layout *layout = drawing->layout;

	if (drawing->graph->other)
		return color_of_ratio(drawing->graph, layout, node);
	if (layout->colors)
		return layout->colors[node];
	if (node == ROOT)
		return COLOR_ROOT;
	return drawing->graph->frame_colors[layout->tree->nodes.items[node].item];
}

static void draw_frame(struct drawing *drawing, u32 node, double x, size_t row)
{
	const struct layout *layout = drawing->layout;
	double width = layout->widths[node] * drawing->pixels_per_weight;

	text_add(drawing->out, "<g><title>");
	add_tooltip(drawing, node);
	open_rectangle(drawing, x, row, width, color_of_node(drawing, node));
	if (is_on_one_side(drawing->graph->comparison, node) && width > 3)
		text_add(drawing->out, " stroke=\"#333\" stroke-dasharray=\"3 2\"");
	text_add(drawing->out, "/>");
	add_label(drawing, node, x, row, width);
	text_add(drawing->out, "</g>\n");
}

/* Neighbours too thin to draw. Left blank, they would look like their caller's own time. */
struct thin_run {
	double x, width;
	u64 frames;
};

/* A row's next free place, and the thin frames just before it. */
struct row {
	double x;
	struct thin_run thin;
};

static void end_thin_run(struct drawing *drawing, struct thin_run *thin, size_t row)
{
	if (thin->frames && thin->width >= drawing->thinnest) {
		text_add(drawing->out, "<g><title>");
		text_add_grouped(drawing->out, thin->frames);
		text_format(drawing->out, " frame%s too thin or deep to draw",
		            plural(thin->frames));
		open_rectangle(drawing, thin->x, row, thin->width, COLOR_THIN);
		text_add(drawing->out, " fill-opacity=\".55\"/></g>\n");
	}
	*thin = (struct thin_run){0};
}

static double thinnest_drawn(const struct drawing *drawing, double width)
{
	struct length wanted = drawing->graph->options->min_width;
	double thinnest = wanted.is_percent ? wanted.value / 100 * width : wanted.value;

	for (;; thinnest = MAX(1.5 * thinnest, 0.01)) {
		size_t count = 0;

		for (size_t node = 0; node < drawing->layout->tree->nodes.count; node++)
			count += drawing->layout->widths[node] * drawing->pixels_per_weight >=
			         thinnest;
		/* Whoever asks for every frame gets every frame. */
		if (count <= MOST_BOXES || wanted.value == 0 || thinnest > width / 8)
			return thinnest;
	}
}

size_t draw_frames(const struct graph *graph, const struct layout *layout, double left,
                   double width, struct text *out)
{
	struct drawing drawing = {
		graph, layout, out,
		.pixels_per_weight = layout->widths[ROOT] > 0 ? width / layout->widths[ROOT] : 0};
	SCOPED(traversal) struct traversal traversal = traversal_start(&layout->children);
	SCOPED(vec) VEC(struct row) rows = {0};

	drawing.thinnest = thinnest_drawn(&drawing, width);
	draw_frame(&drawing, ROOT, left, 0);
	vec_extend_to(&rows, 2);
	rows.items[1].x = left;
	for (u32 node; traversal_next(&traversal, &node);) {
		size_t depth = traversal_depth(&traversal);

		if (traversal.leaving) {
			end_thin_run(&drawing, &rows.items[depth + 2].thin, depth + 2);
			continue;
		}
		vec_extend_to(&rows, depth + 2);
		struct row *row = &rows.items[depth];
		double own_width = layout->widths[node] * drawing.pixels_per_weight;

		if (layout->tree->nodes.items[node].item == OWN_TIME) {
			end_thin_run(&drawing, &row->thin, depth);
		} else if (own_width <= 0 || own_width < drawing.thinnest ||
		           (double)depth * graph->options->row_height > TALLEST_PICTURE) {
			row->thin = (struct thin_run){row->thin.frames ? row->thin.x : row->x,
			                              row->thin.width + own_width,
			                              row->thin.frames + (own_width > 0)};
			traversal_skip(&traversal);
		} else {
			end_thin_run(&drawing, &row->thin, depth);
			draw_frame(&drawing, node, row->x, depth);
		}
		row[1].x = row->x;
		row->x += own_width;
	}
	end_thin_run(&drawing, &rows.items[1].thin, 1);
	text_release(&drawing.scratch);
	return drawing.rows;
}
