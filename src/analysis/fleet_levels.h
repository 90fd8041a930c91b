/*
 * One row of a fleet as a level for each step and for each host, each with its noise.
 *
 * Shares are transformed so that both sampling error and a spread of 10% between captures have a
 * variance of 1: like a square root for few samples, and like a logarithm for many.
 */
#pragma once

#include "analysis/fleet_table.h"

enum fleet_axis { STEP_AXIS, HOST_AXIS, FLEET_AXES };

struct level_estimate {
	double value;            /* transformed; a few odd captures do not move it */
	double capture_variance; /* from sampling, and from the spread between its captures */
	double common_variance;  /* from what its captures have in common, such as a busy day */
	double share;            /* the mean, with the groups' scales */
	double samples;          /* of all functions */
	u32 groups;
};

struct level_series {
	struct level_estimate *items;
	u32 count;
	/* The degrees of freedom of the two variances, and those of the tails of one capture. */
	double capture_degrees, common_degrees, tail_degrees;
};

/* What the widest functions have in common, which stands in where one function has too few data. */
struct fleet_noise {
	double between_captures;
	double common[FLEET_AXES], common_degrees[FLEET_AXES];
	double tail_degrees;
};

struct row_levels {
	struct level_series axes[FLEET_AXES];
	double *values;             /* for each group: transformed, less the level of its step */
	double *variances;          /* of those */
	double between_captures;    /* the row's own estimate */
	double residuals, outliers; /* how many were well sampled, and how many of those far out */
};

struct fleet_noise estimate_fleet_noise(const struct fleet_table *table);
struct row_levels fit_row(const struct fleet_table *table, const struct fleet_noise *noise,
                          u32 row);
void row_levels_release(struct row_levels *levels);

static inline double level_variance(const struct level_estimate *level)
{
	return level->capture_variance + level->common_variance;
}

/* The median of a squared normal deviate. */
#define MEDIAN_OF_SQUARE 0.455
