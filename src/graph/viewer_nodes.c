#include "graph/viewer_nodes.h"

/* A stack that only the other event has counts in the ratios of its functions. */
static bool has_weight(const struct layout *layout, u32 node)
{
	return layout->widths[node] > 0 ||
	       (layout->other_totals && layout->other_totals[node].weight);
}

static bool is_kept(const struct layout *layout, u32 node, double lightest)
{
	return has_weight(layout, node) && layout->widths[node] >= lightest;
}

/* All zeros for a node that is left out. */
struct subtree {
	u32 size, children; /* in the list */
	u32 place;          /* at first counted from the parent's */
};

/* Passes over the children up to the next that is kept. */
static struct omitted_run take_run(const struct graph *graph, const struct subtree *subtrees,
                                   const u32 **child, const u32 *end)
{
	const struct layout *layout = &graph->layout;
	struct omitted_run run = {0};

	for (; *child < end && !subtrees[**child].size; ++*child) {
		struct amount amounts[SIDES] = {0};

		node_amounts(graph, **child, true, amounts);
		for (int side = 0; side < SIDES && has_weight(layout, **child); side++)
			amount_add(&run.amounts[side], amounts[side]);
		run.joined += node_weight(&layout->joined_totals, **child);
	}
	return run;
}

/* After its children have been measured. */
static void measure_subtree(const struct graph *graph, u32 node, struct subtree *subtrees,
                            struct viewer_nodes *nodes)
{
	const struct children *children = &graph->layout.children;
	const u32 *end = children->ids + children->starts[node + 1];
	struct subtree subtree = {.size = 1};

	for (const u32 *child = children->ids + children->starts[node]; child < end;) {
		if (subtrees[*child].size) {
			subtrees[*child].place = subtree.size;
			subtree.size += subtrees[*child++].size;
			subtree.children++;
			continue;
		}
		struct omitted_run run = take_run(graph, subtrees, &child, end);

		if (run.amounts[BEFORE].weight || run.amounts[AFTER].weight) {
			run.parent = node;
			run.place = subtree.size++;
			subtree.children++;
			vec_push(&nodes->runs, run);
		}
	}
	subtrees[node] = subtree;
}

/* Two sweeps over the nodes are faster than one walk, each step of which waits for memory. */
struct viewer_nodes viewer_nodes_of(const struct graph *graph, double lightest)
{
	const struct tree *tree = graph->layout.tree;
	SCOPED(memory) struct subtree *subtrees = NEW_ARRAY(struct subtree, tree->nodes.count);
	struct viewer_nodes nodes = {0};

	for (u32 node = (u32)tree->nodes.count; node--;)
		if (node == ROOT || is_kept(&graph->layout, node, lightest))
			measure_subtree(graph, node, subtrees, &nodes);
	vec_extend_to(&nodes.list, subtrees[ROOT].size);
	nodes.list.items[0] = (struct viewer_node){ROOT, {subtrees[ROOT].children}};
	for (u32 node = 1; node < tree->nodes.count; node++) {
		const struct subtree *parent = &subtrees[tree->nodes.items[node].parent];
		struct subtree *subtree = &subtrees[node];

		if (!parent->size)
			subtree->size = 0;
		if (!subtree->size)
			continue;
		subtree->place += parent->place;
		nodes.list.items[subtree->place] = (struct viewer_node){node, {subtree->children}};
	}
	for (u32 i = 0; i < nodes.runs.count; i++) {
		const struct omitted_run *run = &nodes.runs.items[i];

		if (subtrees[run->parent].size)
			nodes.list.items[subtrees[run->parent].place + run->place] =
				(struct viewer_node){NO_ID, .run = i};
	}
	return nodes;
}

void viewer_nodes_release(struct viewer_nodes *nodes)
{
	vec_free(&nodes->list);
	vec_free(&nodes->runs);
}
