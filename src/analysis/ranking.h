/* The functions of a profile, widest first. */
#pragma once

#include "profile/profile.h"

struct rank {
	u32 frame;           /* one of those with this name and module */
	struct amount self;  /* of the stacks that it ends */
	struct amount total; /* of the stacks that it is in, each once however often it recurs */
};

typedef VEC(struct rank) rank_vec;

/* By self weight, then total, then name. Threads and markers are not functions. */
rank_vec rank_functions(const struct profile *profile);
/* Starts with the same `count`, but works out totals, which is slow, only if they break a tie. */
rank_vec rank_widest(const struct profile *profile, size_t count);
/* The threads, or whatever else is at the root. */
rank_vec rank_roots(const struct profile *profile);
/* The direct callers or callees of the frames that are marked, by the weight of those calls. */
rank_vec rank_neighbours(const struct profile *profile, const bool *is_subject, bool callers);
/* The node where it ends. */
u32 heaviest_stack(const struct profile *profile);
/* For each node, the innermost frame of its stack that is code, or NO_ID. To be freed. */
u32 *leaf_functions(const struct profile *profile);
