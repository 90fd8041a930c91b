#include "graph/page_tree.h"

static u32 copy_string(struct view *to, const struct view *from, u32 id)
{
	return view_string(to, from->strings.strings.items[id]);
}

static u32 *add_view(struct view *common, const struct view *view)
{
	SCOPED(memory) u32 *frames = NEW_ARRAY(u32, view->frames.count);
	u32 *nodes = NEW_ARRAY(u32, view->tree.nodes.count);

	for (size_t i = 0; i < view->frames.count; i++) {
		struct frame frame = view->frames.items[i];

		frame.name = copy_string(common, view, frame.name);
		frame.module = copy_string(common, view, frame.module);
		frame.file = copy_string(common, view, frame.file);
		frame.location = 0;
		frames[i] = view_frame(common, frame);
	}
	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		struct node node = view->tree.nodes.items[i];

		nodes[i] = tree_child(&common->tree, nodes[node.parent], frames[node.item]);
	}
	return nodes;
}

static void count_rows(struct tree *tree, const u32 *nodes, const page_row_vec *rows)
{
	vec_each(row, rows)
		tree->own.items[nodes[row->node]].samples++;
}

static void list_used_nodes(struct page_tree *tree)
{
	const struct tree *common = &tree->common.tree;
	SCOPED(memory) struct amount *totals = tree_totals(common);
	SCOPED(children) struct children children = children_by_name(&tree->common, common);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);

	tree->places = NEW_ARRAY(u32, common->nodes.count);
	vec_push(&tree->nodes, ROOT);
	for (u32 node; traversal_next(&traversal, &node);) {
		if (traversal.leaving || !totals[node].samples)
			continue;
		tree->places[node] = (u32)tree->nodes.count;
		vec_push(&tree->nodes, node);
	}
}

/* So that most samples name their stack in one or two bytes. */
static void number_stacks(struct page_tree *tree)
{
	SCOPED(vec) keyed_vec order = {0};

	for (size_t place = 0; place < tree->nodes.count; place++) {
		u64 rows = tree->common.tree.own.items[tree->nodes.items[place]].samples;

		if (rows)
			vec_push(&order, (struct keyed){UINT64_MAX - rows, place});
	}
	keyed_sort(order.items, order.count);
	tree->stack_numbers = NEW_ARRAY(u32, tree->nodes.count);
	vec_each(entry, &order) {
		tree->stack_numbers[entry->value] = (u32)tree->stacks.count;
		vec_push(&tree->stacks, (u32)entry->value);
	}
}

void page_tree_build(struct page_tree *tree, const struct event_views *views,
                     const struct page_rows *rows)
{
	*tree = (struct page_tree){0};
	view_init(&tree->common);
	for (size_t i = 0; i < views->list.count; i++) {
		u32 *nodes = add_view(&tree->common, &views->list.items[i]->view);

		count_rows(&tree->common.tree, nodes, &rows->events.items[i].timed);
		count_rows(&tree->common.tree, nodes, &rows->events.items[i].untimed);
		vec_push(&tree->of_views, nodes);
	}
	list_used_nodes(tree);
	number_stacks(tree);
}

void page_tree_release(struct page_tree *tree)
{
	view_release(&tree->common);
	vec_each(nodes, &tree->of_views)
		free(*nodes);
	vec_free(&tree->of_views);
	vec_free(&tree->nodes);
	vec_free(&tree->stacks);
	free(tree->places);
	free(tree->stack_numbers);
}
