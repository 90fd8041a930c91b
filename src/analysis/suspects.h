/* What the search for causes and the search for moved cost share. */
#pragma once

#include "analysis/comparison.h"

/* A function whose total or self weight has changed. */
struct suspect {
	u32 frame;
	bool is_self;
	const struct difference *difference;
	double change;
	double added; /* the part of the change that its callees did not lose or gain elsewhere */
	double score; /* the higher, the less of what did not change it includes */
	bool is_last_resort; /* one callee says the same, or its callees did not change alike */
	bool is_moved;
	u32 counterpart; /* a frame, or NO_ID */
};

typedef VEC(struct suspect) suspect_vec;

struct weights {
	double before, after; /* the first is scaled */
};

/* Sums by frame, which are cheap to clear. */
struct frame_sums {
	struct weights *weights;
	bool *is_listed;
	id_vec frames;
};

struct changed_tree {
	const struct comparison *comparison;
	const struct row_table *table;
	const struct node *nodes;
	struct children children; /* by name */
	struct children by_frame; /* the nodes of each */
	struct children by_leaf;  /* by frame: the nodes whose own weight is its self */
	/* By node: the self of that call, and the same summed with that of the calls below it. */
	struct weights *selves, *totals;
	bool *is_wait;          /* by node */
	struct frame_sums sums; /* for any function to use and leave */
};

struct changed_tree changed_tree_start(const struct comparison *comparison,
                                       const struct row_table *table);
void changed_tree_release(struct changed_tree *tree);

/* Over the ids that `lists`, a struct children, has for that owner. */
#define each_id(id, lists, owner)                                                                  \
	for (const u32 *(id) = (lists).ids + (lists).starts[owner];                                \
	     (id) < (lists).ids + (lists).starts[(owner) + 1]; (id)++)

/* Appends the nodes whose own weights add up to the function's self weight, or to its total. */
void list_stacks(const struct changed_tree *tree, u32 frame, bool is_self, id_vec *nodes);

void sums_clear(struct changed_tree *tree);
void sums_add(struct changed_tree *tree, u32 frame, const struct difference *difference);
void sums_add_weights(struct changed_tree *tree, u32 frame, struct weights weights);
