/* Two views in one tree, matched by name alone: builds, modules and machines may differ. */
#pragma once

#include "view/view.h"

enum { BEFORE, AFTER, SIDES };

struct side {
	const struct view *view;
	u32 *nodes;         /* from the view's nodes to the common ones */
	struct amount *own; /* by common node; in the finer of the two views' fractions */
	struct amount total;
};

struct alignment {
	struct view common; /* its own amounts are unused */
	struct side sides[SIDES];
	bool counts_samples; /* both sides have sample counts, or weights that must be such */
};

void alignment_build(struct alignment *alignment, const struct view *before,
                     const struct view *after);
void alignment_release(struct alignment *alignment);
