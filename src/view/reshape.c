#include "view/reshape.h"

u32 add_reversed_stack(struct tree *reversed, const struct tree *tree, u32 leaf)
{
	u32 node = ROOT;

	for (u32 at = leaf; at != ROOT; at = tree->nodes.items[at].parent)
		node = tree_child(reversed, node, tree->nodes.items[at].item);
	return node;
}

struct tree reversed_tree(const struct tree *tree, u32 *new_nodes)
{
	struct tree reversed;

	tree_init(&reversed);
	for (u32 leaf = 1; leaf < tree->nodes.count; leaf++) {
		if (amount_is_empty(tree->own.items[leaf]))
			continue;
		u32 node = add_reversed_stack(&reversed, tree, leaf);

		amount_add(&reversed.own.items[node], tree->own.items[leaf]);
		if (new_nodes)
			new_nodes[leaf] = node;
	}
	return reversed;
}

/* The path of the last sample: its nodes in the view, and theirs in the new tree. */
struct open_path {
	id_vec old_nodes, new_nodes, scratch;
	u32 own_time;
};

static void append_sample(struct tree *chart, const struct tree *tree,
                          const struct view_sample *sample, struct open_path *open)
{
	id_vec *path = &open->scratch;
	size_t shared = 0;

	path->count = 0;
	for (u32 at = sample->node; at != ROOT; at = tree->nodes.items[at].parent)
		vec_push(path, at);
	while (shared < MIN(path->count, open->old_nodes.count) &&
	       open->old_nodes.items[shared] == path->items[path->count - 1 - shared])
		shared++;
	if (shared != path->count || shared != open->old_nodes.count)
		open->own_time = ROOT;
	open->old_nodes.count = open->new_nodes.count = shared;
	for (size_t left = path->count - shared; left--;) {
		u32 node = tree_append(chart,
		                       open->new_nodes.count ? vec_last(&open->new_nodes) : ROOT,
		                       tree->nodes.items[path->items[left]].item);

		vec_push(&open->old_nodes, path->items[left]);
		vec_push(&open->new_nodes, node);
	}
	if (open->own_time == ROOT)
		open->own_time = tree_append(
			chart, open->new_nodes.count ? vec_last(&open->new_nodes) : ROOT, OWN_TIME);
	amount_add(&chart->own.items[open->own_time], (struct amount){sample->weight, 1});
}

/* Each node's position in a walk of the tree by name. */
static u32 *ranks_by_name(const struct view *view)
{
	SCOPED(children) struct children children = children_by_name(view, &view->tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);
	u32 *ranks = NEW_ARRAY(u32, view->tree.nodes.count), next = 1;

	for (u32 node; traversal_next(&traversal, &node);)
		if (!traversal.leaving)
			ranks[node] = next++;
	return ranks;
}

/* Makes neighbours of the equal stacks within each slice. */
static void sort_slices(const struct view *view, keyed_vec *by_thread, u64 slice_weight)
{
	SCOPED(memory) u32 *ranks = ranks_by_name(view);

	for (size_t first = 0, end = 0; first < by_thread->count; first = end) {
		struct keyed *entries = by_thread->items;
		u64 thread = entries[first].key, weight = 0;

		while (end < by_thread->count && entries[end].key == thread &&
		       weight < slice_weight) {
			const struct view_sample *sample = &view->samples.items[entries[end].value];

			weight = saturating_add(weight, sample->weight);
			entries[end++].key = ranks[sample->node];
		}
		keyed_sort(entries + first, end - first);
		for (size_t i = first; i < end; i++)
			entries[i].key = thread;
	}
}

struct tree chronological_tree(const struct view *view, u64 slice_weight, u64_vec *joined)
{
	SCOPED(vec) keyed_vec by_thread = samples_by_thread(view);
	struct open_path open = {0};
	struct tree chart;

	if (slice_weight)
		sort_slices(view, &by_thread, slice_weight);
	tree_init(&chart);
	joined->count = 0;
	vec_each(entry, &by_thread) {
		const struct view_sample *sample = &view->samples.items[entry->value];

		if (entry != by_thread.items && entry->key != entry[-1].key)
			open.old_nodes.count = 0;
		append_sample(&chart, &view->tree, sample, &open);
		if (sample->is_joined)
			add_node_weight(joined, open.own_time, sample->weight);
	}
	vec_free(&open.old_nodes);
	vec_free(&open.new_nodes);
	vec_free(&open.scratch);
	return chart;
}

u64_vec moved_weights(const u64_vec *column, const u32 *new_nodes)
{
	u64_vec moved = {0};

	for (size_t node = 0; node < column->count; node++)
		if (column->items[node])
			add_node_weight(&moved, new_nodes[node], column->items[node]);
	return moved;
}

void view_replace_tree(struct view *view, struct tree tree, const u32 *new_nodes)
{
	SCOPED(vec) u64_vec joined = view->joined;

	tree_release(&view->tree);
	view->tree = tree;
	view->joined = moved_weights(&joined, new_nodes);
	vec_each(sample, &view->samples)
		sample->node = new_nodes[sample->node];
	vec_each(slice, &view->slices)
		slice->node = new_nodes[slice->node];
	vec_each(part, &view->host_amounts)
		part->node = new_nodes[part->node];
	vec_each(other, &view->others) {
		SCOPED(vec) __typeof__(other->own) old = other->own;

		other->own = (__typeof__(old)){0};
		vec_extend_to(&other->own, tree.nodes.count);
		for (size_t node = 0; node < old.count; node++)
			amount_add(&other->own.items[new_nodes[node]], old.items[node]);
	}
}

void view_reverse(struct view *view)
{
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, view->tree.nodes.count);
	struct tree reversed = reversed_tree(&view->tree, new_nodes);

	vec_each(other, &view->others)
		for (u32 leaf = 1; leaf < other->own.count; leaf++)
			if (new_nodes[leaf] == ROOT && !amount_is_empty(other->own.items[leaf]))
				new_nodes[leaf] = add_reversed_stack(&reversed, &view->tree, leaf);
	view_replace_tree(view, reversed, new_nodes);
	view->is_reversed = true;
}
