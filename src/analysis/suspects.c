#include "analysis/suspects.h"

static struct children nodes_by_frame(const struct view *common)
{
	const struct tree *tree = &common->tree;
	struct children lists = {NEW_ARRAY(u32, common->frames.count + 2),
	                         NEW_ARRAY(u32, tree->nodes.count)};

	for (size_t node = 1; node < tree->nodes.count; node++)
		lists.starts[tree->nodes.items[node].item + 2]++;
	for (size_t frame = 0; frame < common->frames.count; frame++)
		lists.starts[frame + 2] += lists.starts[frame + 1];
	return lists;
}

struct changed_tree changed_tree_start(const struct comparison *comparison,
                                       const struct row_table *table)
{
	const struct view *common = table->common;
	struct changed_tree tree = {comparison,
	                            table,
	                            common->tree.nodes.items,
	                            children_by_name(common, &common->tree),
	                            nodes_by_frame(common),
	                            {NEW_ARRAY(struct weights, common->frames.count),
	                             NEW_ARRAY(bool, common->frames.count)}};
	SCOPED(traversal) struct traversal traversal = traversal_start(&tree.children);

	/* In the order of names, so that no sum and no tie depends on ids. */
	for (u32 node; traversal_next(&traversal, &node);)
		if (!traversal.leaving)
			tree.by_frame.ids[tree.by_frame.starts[tree.nodes[node].item + 1]++] = node;
	return tree;
}

void changed_tree_release(struct changed_tree *tree)
{
	children_release(&tree->children);
	children_release(&tree->by_frame);
	free(tree->sums.weights);
	free(tree->sums.is_listed);
	vec_free(&tree->sums.frames);
}

void list_stacks(const struct changed_tree *tree, u32 frame, bool is_self, id_vec *nodes)
{
	size_t next = nodes->count;

	each_id(node, tree->by_frame, frame) if (is_self || tree->table->is_outermost[*node])
		vec_push(nodes, *node);
	for (; next < nodes->count; next++) {
		u32 parent = nodes->items[next];

		each_id(child, tree->children, parent)
		{
			u32 item = tree->nodes[*child].item;

			if (!is_self || !frame_is_code(&tree->table->common->frames.items[item]))
				vec_push(nodes, *child);
		}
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

void sums_add(struct changed_tree *tree, u32 frame, const struct difference *difference)
{
	if (!tree->sums.is_listed[frame])
		vec_push(&tree->sums.frames, frame);
	tree->sums.is_listed[frame] = true;
	tree->sums.weights[frame].before += scaled_before(tree->comparison, difference);
	tree->sums.weights[frame].after += (double)difference->amounts[AFTER].weight;
}
