#include "graph/graph.h"

#include "graph/caption.h"
#include "graph/ratio_colors.h"
#include "view/reshape.h"

/* Of a flame chart whose samples are too many to draw one by one. Each has room for a label. */
#define CHART_SLICES 12

static struct layout layout_without_children(const struct tree *tree)
{
	struct layout layout = {tree, .totals = tree_totals(tree),
	                        .widths = NEW_ARRAY(double, tree->nodes.count)};

	for (size_t node = 0; node < tree->nodes.count; node++)
		layout.widths[node] = (double)layout.totals[node].weight;
	return layout;
}

struct layout layout_of(const struct view *view, const struct tree *tree, bool by_name)
{
	struct layout layout = layout_without_children(tree);

	layout.children = by_name ? children_by_name(view, tree) : tree_children(tree);
	return layout;
}

void layout_add_joined(struct layout *layout, const u64_vec *joined)
{
	u64_vec *totals = &layout->joined_totals;

	vec_append(totals, joined);
	for (size_t node = totals->count; node-- > 1;)
		add_node_weight(totals, layout->tree->nodes.items[node].parent,
		                totals->items[node]);
}

void layout_release(struct layout *layout)
{
	children_release(&layout->children);
	free(layout->totals);
	free(layout->other_totals);
	free(layout->widths);
	free(layout->colors);
	vec_free(&layout->joined_totals);
}

static u32 *colors_of_wall_time(const struct view *view, const struct layout *layout)
{
	const struct tree *tree = layout->tree;
	SCOPED(memory) u64 *waiting = NEW_ARRAY(u64, tree->nodes.count);
	SCOPED(memory) bool *is_wait = NEW_ARRAY(bool, tree->nodes.count);
	u32 *colors = NEW_ARRAY(u32, tree->nodes.count);

	colors[ROOT] = COLOR_ROOT;
	/* The frames of a waker lie below the wait that it ended. */
	for (size_t i = 1; i < tree->nodes.count; i++) {
		struct node node = tree->nodes.items[i];

		is_wait[i] =
			is_wait[node.parent] ||
			(node.item != OWN_TIME && view->frames.items[node.item].kind == FRAME_WAIT);
	}
	for (size_t i = tree->nodes.count; i-- > 1;) {
		struct node node = tree->nodes.items[i];

		if (node.item == OWN_TIME)
			continue;
		if (is_wait[i])
			waiting[i] = layout->totals[i].weight;
		waiting[node.parent] += waiting[i];
		colors[i] = shade(waiting[i] > layout->totals[i].weight / 2 ? COLOR_OFF_CPU
		                                                            : COLOR_ON_CPU,
		                  frame_name(view, node.item));
	}
	return colors;
}

/* Whether most of the area of the boxes below the first row is in boxes under a pixel wide. */
static bool is_mostly_too_thin(const struct layout *layout, double width)
{
	double pixel = layout->widths[ROOT] / width, thin = 0, all = 0;

	for (size_t i = 1; i < layout->tree->nodes.count; i++) {
		struct node node = layout->tree->nodes.items[i];

		if (node.item == OWN_TIME || node.parent == ROOT)
			continue;
		all += layout->widths[i];
		if (layout->widths[i] < pixel)
			thin += layout->widths[i];
	}
	return thin > all / 2;
}

static void lay_out_in_time_order(struct graph *graph)
{
	const struct graph_options *options = graph->options;

	graph->own_tree = chronological_tree(graph->view, 0, &graph->joined);
	graph->layout = layout_of(graph->view, &graph->own_tree, false);
	if (options->min_width.value == 0 || !is_mostly_too_thin(&graph->layout, options->width))
		return;
	graph->slice_weight = graph->layout.totals[ROOT].weight / CHART_SLICES + 1;
	layout_release(&graph->layout);
	tree_release(&graph->own_tree);
	graph->own_tree = chronological_tree(graph->view, graph->slice_weight, &graph->joined);
	graph->layout = layout_of(graph->view, &graph->own_tree, false);
}

static void color_and_caption(struct graph *graph)
{
	const struct view *view = graph->view;
	const struct graph_options *options = graph->options;

	layout_add_joined(&graph->layout, &graph->joined);
	if (same_string(view->event, WALL_TIME_NAME) && options->palette == PALETTE_KIND &&
	    !options->reverse)
		graph->layout.colors = colors_of_wall_time(view, &graph->layout);
	if (view->others.count)
		color_by_ratio(graph);
	caption_view(graph);
}

/* The work on the frames' names, which needs no weights and so runs beside the rest. */
struct name_work {
	struct task task;
	const struct graph *graph;
	struct children children; /* unless they are in time order */
};

static void work_on_names(struct task *task, unsigned worker)
{
	struct name_work *work = (struct name_work *)task;
	const struct graph *graph = work->graph;
	const struct view *view = graph->view;

	(void)worker;
	if (!graph->options->chronological)
		work->children = children_by_name(view, &view->tree);
	for (u32 i = 0; i < view->frames.count; i++)
		graph->frame_colors[i] = frame_color(view, i, graph->options->palette);
}

void graph_of_view(struct graph *graph, const struct view *view,
                   const struct graph_options *options, struct pool *pool)
{
	struct name_work work = {{.run = work_on_names}, graph};

	*graph = (struct graph){.options = options,
	                        .view = view,
	                        .frame_colors = NEW_ARRAY(u32, view->frames.count)};
	pool_submit(pool, &work.task);
	if (options->chronological) {
		lay_out_in_time_order(graph);
	} else {
		graph->layout = layout_without_children(&view->tree);
		vec_append(&graph->joined, &view->joined);
	}
	color_and_caption(graph);
	pool_wait(pool, &work.task);
	if (!options->chronological)
		graph->layout.children = work.children;
}

const struct difference *shown_difference(const struct comparison *comparison, u32 node)
{
	bool only_self = comparison->totals[node].verdict != VERDICT_CHANGED &&
	                 comparison->selves[node].verdict == VERDICT_CHANGED;

	return only_self ? &comparison->selves[node] : &comparison->totals[node];
}

static u32 color_of_difference(const struct comparison *comparison,
                               const struct difference *difference)
{
	return difference->verdict == VERDICT_CHANGED
	               ? change_color(relative_change(comparison, difference))
	               : COLOR_UNCHANGED;
}

void graph_of_comparison(struct graph *graph, const struct comparison *comparison,
                         const struct graph_options *options)
{
	const struct view *common = &comparison->alignment.common;
	struct layout *layout = &graph->layout;
	SCOPED(traversal) struct traversal traversal = {0};

	*graph = (struct graph){options, common, comparison,
	                        .frame_colors = NEW_ARRAY(u32, common->frames.count)};
	*layout = layout_of(common, &common->tree, true);
	layout->colors = NEW_ARRAY(u32, common->tree.nodes.count);
	layout->colors[ROOT] = color_of_difference(comparison, &comparison->totals[ROOT]);
	/* Each stack has the larger of its two widths, so new and vanished ones are both drawn. */
	traversal = traversal_start(&layout->children);
	for (u32 node; traversal_next(&traversal, &node);) {
		const struct difference *self = &comparison->selves[node];

		if (!traversal.leaving)
			continue;
		layout->widths[node] +=
			MAX(scaled_before(comparison, self), (double)self->amounts[AFTER].weight);
		layout->widths[common->tree.nodes.items[node].parent] += layout->widths[node];
		layout->colors[node] =
			color_of_difference(comparison, shown_difference(comparison, node));
	}
	for (u32 i = 0; i < common->frames.count; i++)
		graph->frame_colors[i] = color_of_difference(comparison, &comparison->functions[i]);
	caption_comparison(graph);
}

void graph_release(struct graph *graph)
{
	layout_release(&graph->layout);
	tree_release(&graph->own_tree);
	free(graph->frame_colors);
	vec_free(&graph->joined);
	interner_release(&graph->ratio_labels);
	text_release(&graph->title);
	text_release(&graph->health);
	notes_release(&graph->lines);
	vec_free(&graph->legend);
}
