/* A view or a comparison, laid out for drawing. The picture and the viewer are made from it. */
#pragma once

#include "analysis/comparison.h"
#include "analysis/ratio.h"
#include "base/pool.h"
#include "base/writer.h"
#include "graph/palette.h"
#include "model/event_choice.h"

/* Below so many samples a frame says that it cannot be trusted. */
#define FEW_SAMPLES 10

/* The words of a caption that name command-line options. */
struct graph_advice {
	const char *how_to_see_waits;
	void (*add_fix)(const struct view *view, struct text *fix); /* for missing names */
};

struct length {
	double value;
	bool is_percent; /* of the graph's width; else it is in pixels */
};

struct graph_options {
	struct graph_advice advice;
	const char *title, *subtitle, *count_name;
	double width, row_height, font_size;
	struct length min_width;
	enum palette palette;
	bool reverse, grows_up, chronological;
};

struct layout {
	const struct tree *tree;
	struct children children; /* in the order of drawing */
	struct amount *totals;
	struct amount *other_totals; /* of the event that colours it; or null */
	double *widths;              /* of each node with all below it */
	u32 *colors;                 /* by node; null if the frame decides */
	u64_vec joined_totals;       /* the weight of joined stacks, for node_weight() */
};

struct legend_entry {
	const char *label;
	u32 color;
};

struct graph {
	const struct graph_options *options;
	const struct view *view;             /* has the frames */
	const struct comparison *comparison; /* null unless it is a differential */
	struct tree own_tree;                /* if the view's does not serve */
	u64 slice_weight;                    /* within which a flame chart merges stacks, or 0 */
	struct layout layout;
	u64_vec joined; /* like a view's, but for the layout's tree */
	u32 *frame_colors;
	const struct other_event *other; /* whose ratio to the view's event colours it; or null */
	struct ratio_scale ratio_scale;
	struct interner ratio_labels; /* of the legend */

	struct text title;
	struct notes lines; /* that explain it */
	struct text health;
	bool is_healthy;
	VEC(struct legend_entry) legend;
	const char *how_to_read;

	/* In zlib's format, and borrowed. If there is any, the page's script reads it. */
	struct bytes page_data;
};

void graph_of_view(struct graph *graph, const struct view *view,
                   const struct graph_options *options, struct pool *pool);
void graph_of_comparison(struct graph *graph, const struct comparison *comparison,
                         const struct graph_options *options);
void graph_release(struct graph *graph);

/* Of a tree over the view's frames. */
struct layout layout_of(const struct view *view, const struct tree *tree, bool by_name);
/* `joined` is like a view's. */
void layout_add_joined(struct layout *layout, const u64_vec *joined);
void layout_release(struct layout *layout);

/* The difference that a frame is coloured by: of its total, unless only its own weight changed. */
const struct difference *shown_difference(const struct comparison *comparison, u32 node);

void write_svg(const struct graph *graph, bool as_html, struct pool *pool, struct writer *writer);
/* For a page that has several graphs, and the script of their viewers only once. */
void add_inline_svg(const struct graph *graph, struct pool *pool, struct text *out);
