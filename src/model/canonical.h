/* A copy of a profile's tables with no repeated or unused row, sorted by content and not by id. */
#pragma once

#include "model/profile.h"

enum canonical_detail {
	CANONICAL_WHOLE,
	CANONICAL_SUMMARY, /* without lines, addresses, field values and parallelism */
};

struct canonical {
	/* It has no source and no samples. Stacks are depth first, and totals in their order. */
	struct profile *tables;
	u32 *totals; /* for each of the original's totals its own, or NO_ID if that was left out */
};

/* `amounts` stand in for those of the totals. A total with an empty one is left out. */
struct canonical canonical_make(const struct profile *profile, const struct source *source,
                                const struct amount *amounts, enum canonical_detail detail);
void canonical_release(struct canonical *canonical);
