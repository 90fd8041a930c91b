/* Something that was measured on both sides of a comparison. */
#pragma once

#include "analysis/alignment.h"

enum verdict {
	VERDICT_NOISE,
	VERDICT_SMALL, /* significant, but under the smallest change worth reporting */
	VERDICT_CHANGED,
};

struct difference {
	struct amount amounts[SIDES]; /* of all runs together */
	/* With one run a side: its variance over time slices, as a multiple of the binomial one. */
	double unevenness[SIDES];
	/* With more: how its logarithm differs between the sides, and varies within them. */
	double log_ratio, run_variance;
	double p_value;
	/* The 95% interval of its ratio, or of its weight if one side has none, as a logarithm. */
	float margin;
	enum verdict verdict;
};

static inline bool is_new_or_gone(const struct difference *difference)
{
	return !difference->amounts[BEFORE].weight || !difference->amounts[AFTER].weight;
}
