/* One self-contained document: the picture, and the viewer that replaces it if script runs. */
#include <math.h>

#include "graph/embedding.h"
#include "graph/picture.h"
#include "graph/ratio_colors.h"
#include "graph/viewer_data.h"
#include "view/reshape.h"

#define MARGIN 10.0
#define LINE_HEIGHT 17.0
#define HEADER_FONT_SIZE 12
/* Of the header's proportional font, on the generous side. */
#define HEADER_CHARACTER 6.6
#define SWATCH 11.0

static const u8 core_style[] = {
#include "graph/viewer/core.css.inc"
};
static const u8 page_style[] = {
#include "graph/viewer/page.css.inc"
};
static const u8 core_script[] = {
#include "graph/viewer/core.js.inc"
};
static const u8 main_script[] = {
#include "graph/viewer/main.js.inc"
};
static const u8 page_script[] = {
#include "graph/viewer/page.js.inc"
};

struct header {
	struct text *out;
	double width, y;
};

static void add_paragraph(struct header *header, struct bytes rest, const char *attributes)
{
	size_t room = (size_t)MAX((header->width - 2 * MARGIN) / HEADER_CHARACTER, 8);

	while (rest.size) {
		const u8 *space = rest.size > room ? memrchr(rest.data, ' ', room) : NULL;
		struct bytes line = space ? bytes_slice(rest, 0, (u64)(space - rest.data)) : rest;

		header->y += LINE_HEIGHT;
		text_format(header->out, "<text x=\"%g\" y=\"%g\"%s>", MARGIN, header->y,
		            attributes);
		add_xml(header->out, line);
		text_add(header->out, "</text>\n");
		rest = bytes_from(rest, line.size + 1);
	}
}

static void add_legend(struct header *header, const struct graph *graph)
{
	double x = header->width;

	vec_each(entry, &graph->legend) {
		double width = SWATCH + 4 + HEADER_CHARACTER * (double)strlen(entry->label) + 10;

		if (x + width > header->width) {
			x = MARGIN;
			header->y += LINE_HEIGHT;
		}
		text_format(header->out,
		            "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" "
		            "fill=\"#%06x\"/><text x=\"%g\" y=\"%g\">",
		            x, header->y - SWATCH + 1, SWATCH, SWATCH, entry->color, x + SWATCH + 4,
		            header->y);
		add_xml(header->out, bytes_of(entry->label));
		text_add(header->out, "</text>\n");
		x += width;
	}
	add_paragraph(header, bytes_of(graph->how_to_read), "");
}

/* Returns its height. */
static double draw_header(const struct graph *graph, struct text *out)
{
	struct header header = {out, graph->options->width, 7};

	text_format(
		out,
		"<g class=\"ink\" font-family=\"sans-serif\" font-size=\"%d\" fill=\"#23272e\">\n",
		HEADER_FONT_SIZE);
	add_paragraph(&header, text_bytes(&graph->title), " font-size=\"17\" font-weight=\"bold\"");
	header.y += 3;
	vec_each(line, &graph->lines)
		add_paragraph(&header, bytes_of(line->text), "");
	add_paragraph(&header, text_bytes(&graph->health),
	              graph->is_healthy
	                      ? ""
	                      : " class=\"unhealthy\" fill=\"#a63a00\" font-weight=\"bold\"");
	add_legend(&header, graph);
	text_add(out, "</g>\n");
	return header.y + MARGIN;
}

static size_t draw_frames_as_asked(const struct graph *graph, struct text *out)
{
	double width = graph->options->width - 2 * MARGIN;

	/* The viewer reverses a plain profile itself; the others arrive reversed. */
	if (!graph->options->reverse || graph->comparison || graph->options->chronological)
		return draw_frames(graph, &graph->layout, MARGIN, width, out);
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, graph->layout.tree->nodes.count);
	SCOPED(tree) struct tree reversed = reversed_tree(graph->layout.tree, new_nodes);
	SCOPED(vec) u64_vec joined = moved_weights(&graph->joined, new_nodes);
	struct amount *other_totals = graph->other ? reversed_other_totals(graph, &reversed) : NULL;
	SCOPED(layout) struct layout layout = layout_of(graph->view, &reversed, true);

	layout.other_totals = other_totals;
	layout_add_joined(&layout, &joined);
	return draw_frames(graph, &layout, MARGIN, width, out);
}

static void add_style_and_data(struct bytes data, bool is_page, struct text *out)
{
	text_add(out, "<style><![CDATA[\n");
	text_add_bytes(out, (struct bytes){core_style, sizeof(core_style)});
	if (is_page)
		text_add_bytes(out, (struct bytes){page_style, sizeof(page_style)});
	text_add(out, "]]></style>\n<metadata>\n");
	text_add_bytes(out, data);
	text_add(out, "\n</metadata>\n");
}

static void add_script(bool is_page, struct text *out)
{
	text_add(out, "<script><![CDATA[\n(() => {\n'use strict';\n");
	text_add_bytes(out, (struct bytes){core_script, sizeof(core_script)});
	if (is_page)
		text_add_bytes(out, (struct bytes){page_script, sizeof(page_script)});
	else
		text_add_bytes(out, (struct bytes){main_script, sizeof(main_script)});
	text_add(out, "})();\n]]></script>\n");
}

/* The two large parts. Another thread draws the frames while the data is made. */
struct body {
	struct task drawing;
	const struct graph *graph;
	struct text data, frames;
	size_t rows;
};

static void body_release(struct body *body)
{
	text_release(&body->data);
	text_release(&body->frames);
}

static void draw_body(struct task *task, unsigned worker)
{
	struct body *body = (struct body *)task;
	struct text frames = {0};

	(void)worker;
	body->rows = draw_frames_as_asked(body->graph, &frames);
	body->frames = frames;
}

static void make_body(struct body *body, struct pool *pool)
{
	pool_submit(pool, &body->drawing);
	if (body->graph->page_data.size)
		add_base64(&body->data, body->graph->page_data);
	else
		add_viewer_data(body->graph, pool, &body->data);
	pool_wait(pool, &body->drawing);
}

static void add_svg(const struct graph *graph, bool with_script, struct pool *pool,
                    struct text *out)
{
	const struct graph_options *options = graph->options;
	SCOPED(text) struct text header = {0};
	SCOPED(body) struct body body = {{.run = draw_body}, graph};

	make_body(&body, pool);
	double top = draw_header(graph, &header);
	double bottom = top + (double)body.rows * options->row_height;
	double height = ceil(bottom + MARGIN);

	text_format(out,
	            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"coldflame\" width=\"%g\" "
	            "height=\"%g\" viewBox=\"0 0 %g %g\">\n",
	            options->width, height, options->width, height);
	/* First, so that it can keep the browser from laying out the picture that it replaces. */
	add_style_and_data(text_bytes(&body.data), graph->page_data.size, out);
	if (with_script)
		add_script(graph->page_data.size, out);
	text_add(out, "<g class=\"picture\">\n<rect class=\"paper\" width=\"100%\" height=\"100%\" "
	              "fill=\"#fff\"/>\n");
	text_add_bytes(out, text_bytes(&header));
	text_format(out,
	            "<g class=\"frames\" font-family=\"monospace\" font-size=\"%g\" fill=\"#111\" "
	            "transform=\"translate(0 %g)\">\n",
	            options->font_size, options->grows_up ? bottom : top);
	text_add_bytes(out, text_bytes(&body.frames));
	text_add(out, "</g>\n</g>\n</svg>\n");
}

void add_inline_svg(const struct graph *graph, struct pool *pool, struct text *out)
{
	add_svg(graph, false, pool, out);
}

void write_svg(const struct graph *graph, bool as_html, struct pool *pool, struct writer *writer)
{
	struct text *out = &writer->text;

	if (as_html) {
		text_add(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
		              "<meta name=\"viewport\" content=\"width=device-width\"><link "
		              "rel=\"icon\" href=\"data:,\"><title>");
		add_xml(out, text_bytes(&graph->title));
		text_add(out, "</title></head><body id=\"coldflame-page\" style=\"margin:0\">\n");
	} else {
		text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	}
	add_svg(graph, true, pool, out);
	if (as_html)
		text_add(out, "</body></html>\n");
}
