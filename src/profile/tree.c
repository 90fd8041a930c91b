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

u64 tree_common_divisor(const struct tree *tree)
{
	u64 divisor = 0;

	for (size_t node = 0; node < tree->own.count && divisor != 1; node++) {
		for (u64 other = tree->own.items[node].weight; other;) {
			u64 rest = divisor % other;

			divisor = other;
			other = rest;
		}
	}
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

struct tour tour_start(const struct children *children)
{
	struct tour tour = {.children = children};

	vec_push(&tour.path, (struct tour_stop){ROOT, children->starts[ROOT]});
	return tour;
}

bool tour_next(struct tour *tour, u32 *node)
{
	struct tour_stop *stop = &vec_last(&tour->path);

	tour->leaving = stop->next_child == tour->children->starts[stop->node + 1];
	if (tour->leaving) {
		*node = stop->node;
		return --tour->path.count > 0;
	}
	*node = tour->children->ids[stop->next_child++];
	vec_push(&tour->path, (struct tour_stop){*node, tour->children->starts[*node]});
	return true;
}

void tour_skip(struct tour *tour)
{
	struct tour_stop *stop = &vec_last(&tour->path);

	stop->next_child = tour->children->starts[stop->node + 1];
}

void tour_release(struct tour *tour)
{
	vec_free(&tour->path);
}
