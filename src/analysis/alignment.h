/* Two views in one tree, matched by name alone: builds, modules and machines may differ. */
#pragma once

#include "view/view.h"

/* Weights that add up to more than this, in their common unit, are periods and not counts. */
#define MOST_PLAUSIBLE_SAMPLES 10000000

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

/* For each of the view's frames, the one of its stable name in `common`. To be freed. */
u32 *align_frames(struct view *common, id_vec *frame_of_name, const struct view *view);

/* In a view without sample counts, the weight that is taken for one sample. */
u64 sample_divisor(const struct view *view);

static inline struct amount with_samples(const struct view *view, struct amount amount, u64 divisor)
{
	if (!view->counts_samples)
		amount.samples = amount.weight / divisor;
	return amount;
}
