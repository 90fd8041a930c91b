/* What changed between two views, beyond what sampling alone would make differ. */
#pragma once

#include "analysis/alignment.h"
#include "view/options.h"

enum scaling { SCALE_STEADY, SCALE_SHARE, SCALE_TIME, SCALE_NONE, SCALE_RATIO };

struct comparison_options {
	enum scaling scaling;
	double ratio;                /* for SCALE_RATIO: the work after, over the work before */
	double min_change;           /* a percentage of the total */
	const char *min_change_name; /* how the user sets that */
};

enum verdict {
	VERDICT_NOISE,
	VERDICT_SMALL, /* significant, but under the smallest change worth reporting */
	VERDICT_CHANGED,
};

/* Something that was measured on both sides. */
struct difference {
	struct amount amounts[SIDES];
	/* Its variance over time slices, as a multiple of the binomial one. */
	double unevenness[SIDES];
	double p_value;
	enum verdict verdict;
};

struct comparison {
	struct alignment alignment;
	struct comparison_options options; /* with the scaling that was really used */
	double scale;                      /* the weights before are multiplied by it */
	double scale_variance;             /* of its logarithm */

	struct difference *functions;       /* of self weight, by common frame */
	struct difference *totals, *selves; /* by common node */
	id_vec regressions, improvements;   /* functions, largest change first */
	id_vec changed_paths;               /* the outermost nodes of the changed totals, by name */
	size_t small_changes;

	/* The least that could have been shown. */
	u32 widest_function;         /* or NO_ID */
	double detectable_in_widest; /* relative to it */
	double detectable_if_new;    /* relative to the total */
	struct notes warnings;
};

/* Needs comparison_release() even if it fails. The views should have slices. */
bool compare(struct comparison *comparison, const struct view *before, const struct view *after,
             struct comparison_options options, struct error *error);
void comparison_release(struct comparison *comparison);

static inline double scaled_before(const struct comparison *comparison,
                                   const struct difference *difference)
{
	return comparison->scale * (double)difference->amounts[BEFORE].weight;
}

static inline double absolute_change(const struct comparison *comparison,
                                     const struct difference *difference)
{
	return (double)difference->amounts[AFTER].weight - scaled_before(comparison, difference);
}

/* 0.3 for +30%; infinite for what is new. */
double relative_change(const struct comparison *comparison, const struct difference *difference);
/* Likewise, of the totals as they were recorded. */
double change_in_total(const struct comparison *comparison);
const char *scaling_name(enum scaling scaling);
