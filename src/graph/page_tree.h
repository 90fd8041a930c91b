/* One tree for the stacks of all events of a page, numbered so that ids do not show. */
#pragma once

#include "graph/page_rows.h"

typedef VEC(u32 *) node_map_vec;

struct page_tree {
	struct view common;    /* its frames keep their files and lines */
	node_map_vec of_views; /* by event, the common node of each of its view's */
	id_vec nodes;          /* those that some sample passes through, depth first and by name */
	u32 *places;           /* by common node: where it is among those */
	id_vec stacks;         /* the places at which rows end, the most frequent first */
	u32 *stack_numbers;    /* by place: where it is among those */
};

void page_tree_build(struct page_tree *tree, const struct event_views *views,
                     const struct page_rows *rows);
void page_tree_release(struct page_tree *tree);

static inline u32 page_stack_number(const struct page_tree *tree, size_t event, u32 node)
{
	return tree->stack_numbers[tree->places[tree->of_views.items[event][node]]];
}
