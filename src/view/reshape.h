/* The same samples in another tree over the same frames. Each result is to be released. */
#pragma once

#include "view/view.h"

/* An item for a node that stands for its parent's own time, where that falls between its calls. */
#define OWN_TIME (NO_ID - 1)

/* Returns the node at which it ends. */
u32 add_reversed_stack(struct tree *reversed, const struct tree *tree, u32 leaf);
/* Stacks merged from their leaves. `new_nodes`, if not null, gets the new place of each stack. */
struct tree reversed_tree(const struct tree *tree, u32 *new_nodes);
/*
 * Each thread's samples, and each node's children, in time order. Only neighbours merge; but unless
 * `slice_weight` is 0, so do a thread's consecutive samples until they weigh that much. `joined` is
 * set to what the view's is for its tree.
 */
struct tree chronological_tree(const struct view *view, u64 slice_weight, u64_vec *joined);
/* A column of weights by node, for the tree that `new_nodes` leads to. The caller frees it. */
u64_vec moved_weights(const u64_vec *column, const u32 *new_nodes);

/* Makes `tree` the view's. Samples and slices follow their stacks by `new_nodes`. */
void view_replace_tree(struct view *view, struct tree tree, const u32 *new_nodes);
void view_reverse(struct view *view);
