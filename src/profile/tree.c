#include "profile/tree.h"

void tree_init(struct tree *tree)
{
	*tree = (struct tree){0};
	tree_append(tree, NO_ID, NO_ID);
}

void tree_release(struct tree *tree)
{
	vec_free(&tree->nodes);
	vec_free(&tree->own);
	index_release(&tree->index);
}

struct amount *tree_totals(const struct tree *tree)
{
	struct amount *totals = NEW_ARRAY(struct amount, tree->nodes.count);

	for (size_t node = tree->nodes.count; node--;) {
		amount_add(&totals[node], tree->own.items[node]);
		if (node != ROOT)
			amount_add(&totals[tree->nodes.items[node].parent], totals[node]);
	}
	return totals;
}

struct children tree_children(const struct tree *tree)
{
	size_t count = tree->nodes.count;
	struct children children = {NEW_ARRAY(u32, count + 1), NEW_ARRAY(u32, count)};

	for (size_t node = 1; node < count; node++)
		children.starts[tree->nodes.items[node].parent]++;
	for (size_t node = 0; node < count; node++)
		children.starts[node + 1] += children.starts[node];
	for (size_t node = count; node-- > 1;)
		children.ids[--children.starts[tree->nodes.items[node].parent]] = (u32)node;
	return children;
}

void children_release(struct children *children)
{
	free(children->starts);
	free(children->ids);
}
