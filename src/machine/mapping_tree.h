/*
 * Mappings that do not overlap, in a treap by their start. A change copies the nodes on its path
 * that other trees share, so a tree that someone holds never changes. Null is the empty tree.
 */
#pragma once

#include "machine/module.h"

struct mapping {
	u64 start, end;
	u64 bias;                    /* an address plus this is the offset into the module */
	const struct module *module; /* null for memory that holds no code */
};

struct mapping_tree;

struct mapping_tree *mapping_tree_hold(struct mapping_tree *tree);
void mapping_tree_drop(struct mapping_tree *tree);

/* Cuts what the mapping overlaps. Takes over the caller's reference to `tree`. */
struct mapping_tree *mapping_tree_add(struct mapping_tree *tree, struct mapping mapping);
/* The mapping at the address, or the gap around it. */
struct mapping mapping_tree_find(const struct mapping_tree *tree, u64 address);

/* Copies trees for another module table. What the originals share, the copies share too. */
struct mapping_tree_copier {
	const struct module *(*copy_module)(void *context, const struct module *module);
	void *context;
	struct numbering originals;
	VEC(struct mapping_tree *) copies; /* by their number in `originals` */
};

/* The caller keeps each copy for as long as it uses the copier. */
struct mapping_tree *mapping_tree_copy(struct mapping_tree_copier *copier,
                                       const struct mapping_tree *tree);
void mapping_tree_copier_release(struct mapping_tree_copier *copier);
