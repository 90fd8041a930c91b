/* Where a series of levels changes, and which of its levels stand apart from the rest. */
#pragma once

#include "analysis/fleet_levels.h"

/* Some levels taken together. */
struct level_pool {
	double weight, weighted_values; /* a level's weight is the inverse of its variance */
	double capture_weight;          /* the part of the weight whose noise is the captures' */
	double samples, hits;           /* of all functions, and of this one */
	double majority;                /* how many odd captures it would take to move the pool */
};

static inline double pool_value(const struct level_pool *pool)
{
	return pool->weighted_values / pool->weight;
}

static inline double pool_share(const struct level_pool *pool)
{
	return pool->hits / pool->samples;
}

struct segment {
	u32 from, to;
	struct level_pool pool;
};

typedef VEC(struct segment) segment_vec;

/* The stretches of one level, in order. Each change has a p-value of `threshold` at most. */
segment_vec find_segments(const struct level_series *series, double threshold);

struct odd_level {
	u32 place;
	struct level_pool own, others;
};

typedef VEC(struct odd_level) odd_level_vec;

/* Likewise. They are fewer than half of the series. */
odd_level_vec find_odd_levels(const struct level_series *series, double threshold);
