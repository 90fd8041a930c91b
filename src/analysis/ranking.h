/* The functions of a view, widest first. */
#pragma once

#include "analysis/self_weight.h"

struct rank {
	u32 frame;           /* one of those with this name and module */
	struct amount self;  /* of the stacks that it ends, and the waits whose place it is */
	struct amount total; /* of the stacks that it is in, each once however often it recurs */
	u64 waiting;         /* the weight of the waits in `self` */
	double margin; /* at 95%, of the self share; NAN unless that was sampled and counted */
};

typedef VEC(struct rank) rank_vec;

/* By self weight, then total, then name. Threads and markers are not functions. */
rank_vec rank_functions(const struct view *view);
/* Starts with the same `count`, but works out totals, which is slow, only if they break a tie. */
rank_vec rank_widest(const struct view *view, size_t count);
/* The threads, or whatever else is at the root. */
rank_vec rank_roots(const struct view *view);
/* The direct callers or callees of the frames that are marked, by the weight of those calls. */
rank_vec rank_neighbours(const struct view *view, const bool *is_subject, bool callers);
enum rank_order { ORDER_BY_SELF, ORDER_BY_TOTAL };

/* Also drops those whose share by that measure is less than `least_share`. */
void order_ranks(const struct view *view, rank_vec *ranks, enum rank_order order,
                 double least_share);
/* "; the widest functions are a, b", for an error. */
void list_widest_functions(const struct view *view, struct text *text);
/* The same for the stacks that the rules dropped. */
void list_widest_dropped(const struct view *view, struct text *text);
/* The node where it ends. */
u32 heaviest_stack(const struct view *view);
