#include "analysis/suspects.h"

#include "analysis/self_weight.h"

/* `frames` has one for each node, or NO_ID. The order is by name, so that no sum depends on ids. */
static struct children list_nodes(const struct changed_tree *tree, const u32 *frames)
{
	const struct view *common = tree->table->common;
	struct children lists = {NEW_ARRAY(u32, common->frames.count + 2),
	                         NEW_ARRAY(u32, common->tree.nodes.count)};
	SCOPED(traversal) struct traversal traversal = traversal_start(&tree->children);

	for (size_t node = 1; node < common->tree.nodes.count; node++)
		if (frames[node] != NO_ID)
			lists.starts[frames[node] + 2]++;
	for (size_t frame = 0; frame < common->frames.count; frame++)
		lists.starts[frame + 2] += lists.starts[frame + 1];
	for (u32 node; traversal_next(&traversal, &node);)
		if (!traversal.leaving && frames[node] != NO_ID)
			lists.ids[lists.starts[frames[node] + 1]++] = node;
	return lists;
}

static struct weights weights_of_amounts(const struct comparison *comparison,
                                         const struct amount *amounts)
{
	return (struct weights){comparison->scale * (double)amounts[BEFORE].weight,
	                        (double)amounts[AFTER].weight};
}

static void weigh_calls(struct changed_tree *tree)
{
	const struct view *common = tree->table->common;
	size_t count = common->tree.nodes.count;
	SCOPED(memory) u32 *calls = self_nodes(common);
	SCOPED(memory) struct amount *sums = NEW_ARRAY(struct amount, count * SIDES);

	for (size_t node = 0; node < count; node++)
		for (size_t side = 0; side < SIDES; side++)
			amount_add(&sums[(size_t)calls[node] * SIDES + side],
			           tree->comparison->selves[node].amounts[side]);
	for (size_t node = 0; node < count; node++)
		tree->selves[node] = weights_of_amounts(tree->comparison, &sums[node * SIDES]);
	for (size_t node = count; --node;) {
		tree->totals[node] = weights_of_amounts(tree->comparison, &sums[node * SIDES]);
		for (size_t side = 0; side < SIDES; side++)
			amount_add(&sums[(size_t)tree->nodes[node].parent * SIDES + side],
			           sums[node * SIDES + side]);
	}
}

struct changed_tree changed_tree_start(const struct comparison *comparison,
                                       const struct row_table *table)
{
	const struct view *common = table->common;
	size_t count = common->tree.nodes.count;
	struct changed_tree tree = {comparison,
	                            table,
	                            common->tree.nodes.items,
	                            children_by_name(common, &common->tree),
	                            .selves = NEW_ARRAY(struct weights, count),
	                            .totals = NEW_ARRAY(struct weights, count),
	                            .is_wait = waiting_nodes(common),
	                            .sums = {NEW_ARRAY(struct weights, common->frames.count),
	                                     NEW_ARRAY(bool, common->frames.count)}};
	SCOPED(memory) u32 *frames = NEW_ARRAY(u32, count);

	for (size_t node = 1; node < count; node++)
		frames[node] = tree.nodes[node].item;
	tree.by_frame = list_nodes(&tree, frames);
	tree.by_leaf = list_nodes(&tree, table->leaves);
	weigh_calls(&tree);
	return tree;
}

void changed_tree_release(struct changed_tree *tree)
{
	children_release(&tree->children);
	children_release(&tree->by_frame);
	children_release(&tree->by_leaf);
	free(tree->selves);
	free(tree->totals);
	free(tree->is_wait);
	free(tree->sums.weights);
	free(tree->sums.is_listed);
	vec_free(&tree->sums.frames);
}

void list_stacks(const struct changed_tree *tree, u32 frame, bool is_self, id_vec *nodes)
{
	size_t next = nodes->count;

	if (is_self) {
		each_id(node, tree->by_leaf, frame) vec_push(nodes, *node);
		return;
	}
	each_id(node, tree->by_frame, frame) if (tree->table->is_outermost[*node])
		vec_push(nodes, *node);
	for (; next < nodes->count; next++) {
		u32 parent = nodes->items[next];

		each_id(child, tree->children, parent) vec_push(nodes, *child);
	}
}

void sums_clear(struct changed_tree *tree)
{
	vec_each(frame, &tree->sums.frames) {
		tree->sums.weights[*frame] = (struct weights){0};
		tree->sums.is_listed[*frame] = false;
	}
	tree->sums.frames.count = 0;
}

void sums_add_weights(struct changed_tree *tree, u32 frame, struct weights weights)
{
	if (!tree->sums.is_listed[frame])
		vec_push(&tree->sums.frames, frame);
	tree->sums.is_listed[frame] = true;
	tree->sums.weights[frame].before += weights.before;
	tree->sums.weights[frame].after += weights.after;
}

void sums_add(struct changed_tree *tree, u32 frame, const struct difference *difference)
{
	sums_add_weights(tree, frame, weights_of_amounts(tree->comparison, difference->amounts));
}
