#include "graph/viewer_nodes.h"

/* A stack that only the other event has counts in the ratios of its functions. */
static bool has_weight(const struct layout *layout, u32 node)
{
	return layout->widths[node] > 0 ||
	       (layout->other_totals && layout->other_totals[node].weight);
}

/* A listed node whose children are being listed. */
struct open_node {
	const u32 *next_child, *end;
	size_t place; /* in the list */
};

static struct open_node add_node(struct viewer_nodes *nodes, const struct children *children,
                                 u32 node)
{
	vec_push(&nodes->list, (struct viewer_node){node});
	return (struct open_node){children->ids + children->starts[node],
	                          children->ids + children->starts[node + 1],
	                          nodes->list.count - 1};
}

static bool is_kept(const struct layout *layout, u32 node, double lightest)
{
	return has_weight(layout, node) && layout->widths[node] >= lightest;
}

/* Passes over the parent's children up to the next that is kept. */
static void add_run(struct viewer_nodes *nodes, const struct graph *graph, double lightest,
                    struct open_node *parent)
{
	const struct layout *layout = &graph->layout;
	struct omitted_run run = {0};

	for (; parent->next_child < parent->end && !is_kept(layout, *parent->next_child, lightest);
	     parent->next_child++) {
		u32 child = *parent->next_child;
		struct amount amounts[SIDES] = {0};

		node_amounts(graph, child, true, amounts);
		for (int side = 0; side < SIDES && has_weight(layout, child); side++)
			amount_add(&run.amounts[side], amounts[side]);
		run.joined += node_weight(&layout->joined_totals, child);
	}
	if (!run.amounts[BEFORE].weight && !run.amounts[AFTER].weight)
		return;
	nodes->list.items[parent->place].children++;
	vec_push(&nodes->list, (struct viewer_node){NO_ID, .run = (u32)nodes->runs.count});
	vec_push(&nodes->runs, run);
}

struct viewer_nodes viewer_nodes_of(const struct graph *graph, double lightest)
{
	const struct layout *layout = &graph->layout;
	struct viewer_nodes nodes = {0};
	SCOPED(vec) VEC(struct open_node) path = {0};

	vec_reserve(&nodes.list, layout->tree->nodes.count);
	vec_push(&path, add_node(&nodes, &layout->children, ROOT));
	while (path.count) {
		struct open_node *parent = &vec_last(&path);

		if (parent->next_child == parent->end) {
			path.count--;
		} else if (is_kept(layout, *parent->next_child, lightest)) {
			u32 child = *parent->next_child++;

			nodes.list.items[parent->place].children++;
			vec_push(&path, add_node(&nodes, &layout->children, child));
		} else {
			add_run(&nodes, graph, lightest, parent);
		}
	}
	return nodes;
}

void viewer_nodes_release(struct viewer_nodes *nodes)
{
	vec_free(&nodes->list);
	vec_free(&nodes->runs);
}
