/* The wide part of a view's call tree, as rows in the order of reading. */
#pragma once

#include "view/view.h"

struct call_tree_options {
	bool to_callers;      /* a row's children are its callers */
	const bool *is_start; /* by frame; null to start from the roots, or from the leaves */
	double least_share;   /* of a row that is kept */
	size_t most_rows;     /* the widest are kept; 0 for no limit */
};

/* It stands for the frames that have one name and module, and the same rows above them. */
struct tree_row {
	u32 frame, depth;
	struct amount total;
	struct amount
		self; /* of the stacks that end or wait in it; towards callers, only at depth 1 */
	struct amount pruned; /* of its children that are left out */
	u32 pruned_count;
};

/* A row is followed by its children, widest first. The first is the whole, and has depth 0. */
typedef VEC(struct tree_row) tree_row_vec;

tree_row_vec call_tree_rows(const struct view *view, const struct call_tree_options *options);
