/* Stacks that share their root ends. Node 0 is the root, and a node comes after its parent. */
#pragma once

#include "base/index.h"
#include "model/amount.h"

#define ROOT 0

struct node {
	u32 parent;
	u32 item;        /* what it stands for, which is up to the tree's owner */
	u32 first_child; /* or ROOT; only the later children are in the index */
};

struct tree {
	VEC(struct node) nodes;
	VEC(struct amount) own; /* of the stacks that end at each node */
	struct index index;
};

void tree_init(struct tree *tree);
void tree_release(struct tree *tree);

/* For an owner that finds nodes by means of its own. tree_child() will not find it. */
static inline u32 tree_append(struct tree *tree, u32 parent, u32 item)
{
	vec_push(&tree->nodes, (struct node){parent, item});
	vec_push(&tree->own, (struct amount){0});
	return (u32)tree->nodes.count - 1;
}

/* Added if it is new. */
static inline u32 tree_child(struct tree *tree, u32 parent, u32 item)
{
	u32 first = tree->nodes.items[parent].first_child;

	if (first == ROOT) {
		tree->nodes.items[parent].first_child = (u32)tree->nodes.count;
		return tree_append(tree, parent, item);
	}
	if (tree->nodes.items[first].item == item)
		return first;
	struct probe probe = index_probe(&tree->index, hash_pair(pack_pair(parent, item), 0));

	for (u32 id; index_next(&tree->index, &probe, &id);)
		if (tree->nodes.items[id].parent == parent && tree->nodes.items[id].item == item)
			return id;
	index_insert(&tree->index, &probe, tree->nodes.count);
	return tree_append(tree, parent, item);
}

/* What tree_child() will read besides the parent. */
static inline void tree_prefetch_child(const struct tree *tree, u32 parent, u32 item)
{
	prefetch(&tree->nodes.items[tree->nodes.items[parent].first_child]);
	index_prefetch(&tree->index, hash_pair(pack_pair(parent, item), 0));
}

/* For each node, its own amount and all below it. The caller frees the array. */
struct amount *tree_totals(const struct tree *tree);

/* Adds to a node's entry in a column that is only as long as it has to be. */
static inline void add_node_weight(u64_vec *column, u32 node, u64 weight)
{
	vec_extend_to(column, (size_t)node + 1);
	column->items[node] = saturating_add(column->items[node], weight);
}

static inline u64 node_weight(const u64_vec *column, u32 node)
{
	return node < column->count ? column->items[node] : 0;
}

/* The greatest that divides every weight; 1 if they are all zero. */
u64 tree_common_divisor(const struct tree *tree);

/* The children of node N are ids[starts[N]] up to ids[starts[N + 1]]. */
struct children {
	u32 *starts, *ids;
};

struct children tree_children(const struct tree *tree);
void children_release(struct children *children);

struct traversal_step {
	u32 node, next_child;
};

/* Visits each node below the root twice, depth first: on entering it, and on leaving. */
struct traversal {
	const struct children *children;
	VEC(struct traversal_step) path;
	bool leaving;
};

struct traversal traversal_start(const struct children *children);
bool traversal_next(struct traversal *traversal, u32 *node);
/* Passes over what is below the node just entered. */
void traversal_skip(struct traversal *traversal);
void traversal_release(struct traversal *traversal);

/* Of the node just entered; the root's children are at 1. */
static inline size_t traversal_depth(const struct traversal *traversal)
{
	return traversal->path.count - 1;
}
