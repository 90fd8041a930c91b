/* What changed between two views, beyond what sampling and the runs themselves make differ. */
#pragma once

#include "analysis/alignment.h"
#include "analysis/causes.h"
#include "analysis/difference.h"
#include "view/options.h"

/* The total is one test, apart from the others. */
#define FALSE_ALARM_RATE_PER_REQUEST 0.01

enum scaling { SCALE_STEADY, SCALE_SHARE, SCALE_TIME, SCALE_NONE, SCALE_RATIO };

struct comparison_options {
	enum scaling scaling;
	double work[SIDES];          /* for SCALE_RATIO: the requests in one run */
	bool is_one_recording;       /* both sides are parts of it */
	double min_change;           /* a percentage of the total */
	const char *min_change_name; /* how the user sets that */
};

struct comparison {
	struct alignment alignment;
	struct comparison_options options; /* with the scaling that was really used */
	double scale;                      /* the weights before are multiplied by it */
	double scale_variance;             /* of its logarithm */

	size_t runs[SIDES];
	bool judges_noise;    /* there are sample counts, or several runs */
	double sample_weight; /* of one sample after; a guess if there are no counts */
	/* Of the logarithm of a typical function's weight from run to run, apart from sampling. */
	double run_variance;
	bool knows_run_variance;

	struct difference *functions;       /* of self weight, by common frame */
	struct difference *totals, *selves; /* by common node */
	struct difference *function_totals; /* by common frame */
	struct causes causes;               /* none if the views are reversed */
	id_vec regressions, improvements;   /* functions, largest change first */
	id_vec changed_paths;               /* the outermost nodes of the changed totals, by name */
	size_t small_changes;

	/* The least that could have been shown. */
	u32 widest_function;         /* or NO_ID */
	double detectable_in_widest; /* relative to it */
	double detectable_if_new;    /* relative to the total */
	struct notes warnings;
};

/* Needs comparison_release() even if it fails. The views should have slices, of time or of runs. */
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

static inline bool has_repeated_runs(const struct comparison *comparison)
{
	return comparison->runs[BEFORE] + comparison->runs[AFTER] > SIDES;
}

/* The weight under which a change is only counted. */
double smallest_reported(const struct comparison *comparison);
/* Whether the whole costs more or less for each request, beyond noise. */
bool total_has_changed(const struct comparison *comparison);
/* In the views' unit. Only under SCALE_RATIO. */
double weight_per_request(const struct comparison *comparison, int side);
/* As a share of the total before. */
double change_of_total(const struct comparison *comparison, const struct difference *difference);

struct interval {
	double low, high;
};

/* The 95% intervals of relative_change() and change_of_total(), if noise is judged. */
struct interval relative_interval(const struct comparison *comparison,
                                  const struct difference *difference);
struct interval interval_of_total(const struct comparison *comparison,
                                  const struct difference *difference);

/* 0.3 for +30%; infinite for what is new. */
double relative_change(const struct comparison *comparison, const struct difference *difference);
/* Likewise, of the total of a mean run, as it was recorded. */
double change_in_total(const struct comparison *comparison);
/* For qsort_r() of functions' ids, with the comparison as context: largest change first. */
int compare_changes(const void *left, const void *right, void *context);
const char *scaling_name(enum scaling scaling);
