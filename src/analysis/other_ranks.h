/* A ranking of another event of a view, in which the rows of the view's own are looked up. */
#pragma once

#include "analysis/ranking.h"
#include "analysis/ratio.h"

struct other_ranks {
	const char *event;
	struct ratio_scale scale;
	rank_vec ranks;
	struct numbering functions; /* numbered as the ranks are */
};

typedef VEC(struct other_ranks) other_ranks_vec;

/* Takes over `ranks`, and appends to `own` an empty row for each function that only they have. */
struct other_ranks other_ranks_join(const struct view *view, const struct other_event *other,
                                    rank_vec ranks, rank_vec *own);
void other_ranks_release(struct other_ranks *other);
/* Empty if the function has no samples of that event. */
struct rank other_rank_of(const struct other_ranks *other, const struct view *view, u32 frame);
