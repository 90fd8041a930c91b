#include "view/tree.h"

#include "base/weight.h"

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

u64 tree_common_divisor(const struct tree *tree)
{
	u64 divisor = 0;

	for (size_t node = 0; node < tree->own.count && divisor != 1; node++)
		divisor = greatest_common_divisor(divisor, tree->own.items[node].weight);
	return MAX(divisor, 1);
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

struct traversal traversal_start(const struct children *children)
{
	struct traversal traversal = {.children = children};

	vec_push(&traversal.path, (struct traversal_step){ROOT, children->starts[ROOT]});
	return traversal;
}

bool traversal_next(struct traversal *traversal, u32 *node)
{
	struct traversal_step *stop = &vec_last(&traversal->path);

	traversal->leaving = stop->next_child == traversal->children->starts[stop->node + 1];
	if (traversal->leaving) {
		*node = stop->node;
		return --traversal->path.count > 0;
	}
	*node = traversal->children->ids[stop->next_child++];
	vec_push(&traversal->path,
	         (struct traversal_step){*node, traversal->children->starts[*node]});
	return true;
}

void traversal_skip(struct traversal *traversal)
{
	struct traversal_step *stop = &vec_last(&traversal->path);

	stop->next_child = traversal->children->starts[stop->node + 1];
}

void traversal_release(struct traversal *traversal)
{
	vec_free(&traversal->path);
}
