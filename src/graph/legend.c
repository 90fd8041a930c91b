#include "graph/legend.h"

#include "graph/ratio_colors.h"
#include "view/reshape.h"

#define MODULES_IN_LEGEND 12

struct module_order {
	const struct view *view;
	const u64 *widths; /* by the id of a module's name */
};

static int compare_modules(const void *left, const void *right, void *context)
{
	const struct module_order *order = context;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	if (order->widths[a] != order->widths[b])
		return COMPARE(order->widths[b], order->widths[a]);
	return strcmp(interned(&order->view->strings, a), interned(&order->view->strings, b));
}

/* The widest first, by the boxes that they colour. */
static void add_modules_to_legend(struct graph *graph)
{
	const struct view *view = graph->view;
	const struct tree *tree = graph->layout.tree;
	size_t count = view->strings.strings.count;
	SCOPED(memory) u64 *widths = NEW_ARRAY(u64, count);
	SCOPED(vec) id_vec modules = {0};

	for (size_t node = 1; node < tree->nodes.count; node++) {
		u32 item = tree->nodes.items[node].item;

		if (item == OWN_TIME || !frame_is_code(&view->frames.items[item]))
			continue;
		u32 module = view->frames.items[item].module;
		u64 weight = graph->layout.totals[node].weight;

		if (!widths[module] && weight)
			vec_push(&modules, module);
		widths[module] = saturating_add(widths[module], weight);
	}
	struct module_order order = {view, widths};

	if (modules.count)
		qsort_r(modules.items, modules.count, sizeof(u32), compare_modules, &order);
	for (size_t i = 0; i < MIN(modules.count, MODULES_IN_LEGEND); i++) {
		const char *name = interned(&view->strings, modules.items[i]);

		vec_push(&graph->legend,
		         (struct legend_entry){*name ? name : "no module", color_of_module(name)});
	}
}

static void add_kinds_to_legend(struct graph *graph)
{
	const struct view *view = graph->view;
	SCOPED(memory) bool *is_used = NEW_ARRAY(bool, view->frames.count);
	bool present[CLASS_COUNT] = {0};

	for (size_t node = 1; node < view->tree.nodes.count; node++)
		is_used[view->tree.nodes.items[node].item] = true;
	for (size_t frame = 0; frame < view->frames.count; frame++)
		present[color_class_of(&view->frames.items[frame])] |= is_used[frame];
	if (graph->layout.colors) {
		vec_push(&graph->legend, (struct legend_entry){"mostly on a CPU", COLOR_ON_CPU});
		vec_push(&graph->legend, (struct legend_entry){"mostly off it", COLOR_OFF_CPU});
		return;
	}
	for (enum color_class color_class = 0; color_class < CLASS_COUNT; color_class++)
		if (present[color_class] &&
		    (graph->options->palette == PALETTE_KIND || color_class >= CLASS_GROUP))
			vec_push(&graph->legend,
			         (struct legend_entry){color_class_name(color_class),
			                               color_of_class(color_class)});
}

void add_view_legend(struct graph *graph)
{
	if (graph->other) {
		add_ratio_legend(graph);
		return;
	}
	if (graph->options->palette == PALETTE_MODULE)
		add_modules_to_legend(graph);
	add_kinds_to_legend(graph);
}
