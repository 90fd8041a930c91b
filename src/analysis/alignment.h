/* Two profiles in one tree, matched by name alone: builds, modules and machines may differ. */
#pragma once

#include "profile/profile.h"

enum { BEFORE, AFTER, SIDES };

struct side {
	const struct profile *profile;
	u32 *nodes;         /* from the profile's nodes to the common ones */
	struct amount *own; /* by common node; in the finer of the two profiles' fractions */
	struct amount total;
};

struct alignment {
	struct profile common; /* its own amounts are unused */
	struct side sides[SIDES];
	bool counts_samples; /* both sides have sample counts, or weights that must be such */
};

void alignment_build(struct alignment *alignment, const struct profile *before,
                     const struct profile *after);
void alignment_release(struct alignment *alignment);
