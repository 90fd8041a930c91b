#include "analysis/change_points.h"

#include <math.h>

#include "analysis/statistics.h"

/* A squared z from which a change is proposed, and a level is suspected. Then they are tested. */
#define PROPOSING 10.0
/* What the expected scatter is worth beside a series' own, in degrees of freedom. */
#define PRIOR_DEGREES 2.0
/* No noise in proportion to a share explains such a factor. */
#define APPEARING_FACTOR 100
#define MOST_DEGREES 1000.0
#define MOST_SEGMENTS 200

static struct level_pool pool_of(const struct level_estimate *level)
{
	double variance = level_variance(level);

	return (struct level_pool){1 / variance,
	                           level->value / variance,
	                           level->capture_variance / (variance * variance),
	                           level->samples,
	                           level->samples * level->share,
	                           ceil(level->groups / 2.0)};
}

/* The first and a multiple of the second. */
static struct level_pool combine(struct level_pool a, struct level_pool b, double factor)
{
	return (struct level_pool){a.weight + factor * b.weight,
	                           a.weighted_values + factor * b.weighted_values,
	                           a.capture_weight + factor * b.capture_weight,
	                           a.samples + factor * b.samples,
	                           fmax(a.hits + factor * b.hits, 0),
	                           a.majority + factor * b.majority};
}

static double squared_z(struct level_pool a, struct level_pool b)
{
	return pow(pool_value(&a) - pool_value(&b), 2) / (1 / a.weight + 1 / b.weight);
}

static double squared_residual(const struct level_estimate *level, double value)
{
	return pow(level->value - value, 2) / level_variance(level);
}

/* Where a function is absent, its levels agree, and say nothing of its noise elsewhere. */
static bool shows_noise(const struct level_estimate *level)
{
	return level->share > 0;
}

/* How much more a series scatters than its levels' variances say. */
struct scatter {
	double ratio, degrees;
};

static struct scatter moderate(double ratio, double degrees)
{
	double all = degrees + PRIOR_DEGREES;

	return (struct scatter){fmax((ratio * degrees + PRIOR_DEGREES) / all, 1), all};
}

/* The transform is biased where captures are short, so the plain counts must agree. */
static bool counts_differ(struct level_pool a, struct level_pool b)
{
	double share = (a.hits + b.hits) / (a.samples + b.samples);
	bool same_direction =
		(pool_share(&a) < pool_share(&b)) == (pool_value(&a) < pool_value(&b));

	return same_direction && share > 0 &&
	       deviance(a.hits, share * a.samples) + deviance(b.hits, share * b.samples) >
	               PROPOSING;
}

/* A t-test, whose degrees of freedom are Satterthwaite's for the three parts of the variance. */
static double test_pools(const struct level_series *series, struct scatter scatter,
                         struct level_pool a, struct level_pool b)
{
	if (!counts_differ(a, b))
		return 1;
	double captures = (a.capture_weight + b.capture_weight) / (a.weight + b.weight);
	double uncertainty = pow(captures, 2) / series->capture_degrees +
	                     pow(1 - captures, 2) / series->common_degrees +
	                     pow(scatter.ratio - 1, 2) / scatter.degrees;
	double degrees = fmin(pow(scatter.ratio, 2) / uncertainty, MOST_DEGREES);
	double majority = fmin(a.majority, b.majority);
	bool appears = fmax(pool_share(&a), pool_share(&b)) >
	               APPEARING_FACTOR * fmin(pool_share(&a), pool_share(&b));

	/* A level that rests on one or two captures has their heavy tails. */
	if (!appears)
		degrees = fmin(degrees, series->tail_degrees * majority * fmax(majority / 2, 1));
	return student_p_value(sqrt(squared_z(a, b) / scatter.ratio), degrees);
}

static double median_value(const struct level_series *series)
{
	SCOPED(memory) double *values = NEW_ARRAY(double, series->count);

	for (u32 i = 0; i < series->count; i++)
		values[i] = series->items[i].value;
	return median(values, series->count);
}

/* A ratio as in struct scatter, which odd levels leave alone. */
static double scatter_about_median(const struct level_series *series)
{
	SCOPED(memory) double *squares = NEW_ARRAY(double, series->count);
	double middle = median_value(series);

	for (u32 i = 0; i < series->count; i++)
		squares[i] = squared_residual(&series->items[i], middle);
	return lower_median(squares, series->count) / MEDIAN_OF_SQUARE;
}

/* Likewise, which lasting changes leave alone. */
static double scatter_between_neighbours(const struct level_series *series)
{
	SCOPED(memory) double *squares = NEW_ARRAY(double, series->count);
	size_t count = 0;

	for (u32 i = 1; i < series->count; i++)
		if (shows_noise(&series->items[i - 1]) && shows_noise(&series->items[i]))
			squares[count++] = squared_z(pool_of(&series->items[i - 1]),
			                             pool_of(&series->items[i]));
	/* The median of a few is a loose estimate, and one of them may be the change itself. */
	double trust = (double)count / ((double)count + 4);

	return count > 2 ? trust * lower_median(squares, count) / MEDIAN_OF_SQUARE : 0;
}

struct segmentation {
	const struct level_series *series;
	struct level_pool *sums; /* of the levels before each index */
	double least_scatter;
	id_vec bounds; /* from 0 to the count of levels */
};

static void segmentation_release(struct segmentation *search)
{
	free(search->sums);
	vec_free(&search->bounds);
}

static struct level_pool range_pool(const struct segmentation *search, u32 from, u32 to)
{
	return combine(search->sums[to], search->sums[from], -1);
}

static struct level_pool segment_pool(const struct segmentation *search, size_t segment)
{
	return range_pool(search, search->bounds.items[segment], search->bounds.items[segment + 1]);
}

struct proposal {
	u32 from, to;
	double squared_z;
};

static void consider(const struct segmentation *search, struct level_pool whole, u32 from, u32 to,
                     struct proposal *best)
{
	struct level_pool inside = range_pool(search, from, to);
	double score = squared_z(inside, combine(whole, inside, -1));

	if (score > best->squared_z)
		*best = (struct proposal){from, to, score};
}

static struct proposal best_split(const struct segmentation *search, u32 from, u32 to)
{
	struct proposal best = {from + 1, to};

	for (u32 start = from + 1; start < to; start++)
		consider(search, range_pool(search, from, to), start, to, &best);
	return best;
}

/* Circular binary segmentation: a stretch in the middle is tried too, so short ones are found. */
static struct proposal best_stretch(const struct segmentation *search, u32 from, u32 to)
{
	struct proposal best = best_split(search, from, to);
	struct level_pool whole = range_pool(search, from, to);

	for (u32 start = from + 1; start < to; start++)
		for (u32 length = 1; start + length < to; length += 1 + length / 4)
			consider(search, whole, start, start + length, &best);
	return best;
}

static void propose_bounds(struct segmentation *search)
{
	SCOPED(vec) id_vec ends = {0}; /* of the ranges still to be searched, the nearest last */

	vec_push(&search->bounds, 0);
	vec_push(&ends, search->series->count);
	while (ends.count) {
		u32 to = vec_last(&ends);
		struct proposal best = best_stretch(search, vec_last(&search->bounds), to);

		if (best.squared_z < PROPOSING * fmax(search->least_scatter, 1) ||
		    search->bounds.count + ends.count > MOST_SEGMENTS) {
			vec_push(&search->bounds, to);
			ends.count--;
			continue;
		}
		if (best.to < to)
			vec_push(&ends, best.to);
		vec_push(&ends, best.from);
	}
}

static struct scatter scatter_within_segments(const struct segmentation *search)
{
	double squares = 0, degrees = 0;

	for (size_t segment = 0; segment + 1 < search->bounds.count; segment++) {
		struct level_pool pool = segment_pool(search, segment);
		u32 from = search->bounds.items[segment], to = search->bounds.items[segment + 1];

		if (pool.hits < 1)
			continue;
		for (u32 i = from; i < to; i++)
			squares += squared_residual(&search->series->items[i], pool_value(&pool));
		degrees += to - from - 1;
	}
	return moderate(fmax(squares / fmax(degrees, 1), search->least_scatter), degrees);
}

/* Against both its neighbours together, if they are alike. There are more ways to choose it. */
static double test_excursion(const struct segmentation *search, struct scatter scatter,
                             size_t segment)
{
	if (segment == 0 || segment + 2 >= search->bounds.count)
		return 1;
	struct level_pool left = segment_pool(search, segment - 1);
	struct level_pool right = segment_pool(search, segment + 1);

	if (squared_z(left, right) > 4 * scatter.ratio)
		return 1;
	return 3 * test_pools(search->series, scatter, segment_pool(search, segment),
	                      combine(left, right, 1));
}

static double test_bound(const struct segmentation *search, struct scatter scatter, size_t bound)
{
	double p = test_pools(search->series, scatter, segment_pool(search, bound - 1),
	                      segment_pool(search, bound));

	return fmin(p, fmin(test_excursion(search, scatter, bound - 1),
	                    test_excursion(search, scatter, bound)));
}

/* Of those that fail their test, the one with the smallest difference. False if none fails. */
static bool drop_weakest_bound(struct segmentation *search, double threshold)
{
	struct scatter scatter = scatter_within_segments(search);
	id_vec *bounds = &search->bounds;
	size_t weakest = 0;
	double least = INFINITY;

	for (size_t i = 1; i + 1 < bounds->count; i++) {
		double score = squared_z(segment_pool(search, i - 1), segment_pool(search, i));

		if (score < least && test_bound(search, scatter, i) > threshold) {
			weakest = i;
			least = score;
		}
	}
	if (!weakest)
		return false;
	bounds->count--;
	memmove(bounds->items + weakest, bounds->items + weakest + 1,
	        (bounds->count - weakest) * sizeof(*bounds->items));
	return true;
}

static void settle_bounds(struct segmentation *search)
{
	u32 *bounds = search->bounds.items;

	for (size_t i = 1; i + 1 < search->bounds.count; i++)
		bounds[i] = best_split(search, bounds[i - 1], bounds[i + 1]).from;
}

segment_vec find_segments(const struct level_series *series, double threshold)
{
	SCOPED(segmentation)
	struct segmentation search = {
		series, NEW_ARRAY(struct level_pool, series->count + 1),
		fmin(scatter_about_median(series), scatter_between_neighbours(series))};
	segment_vec segments = {0};

	for (u32 i = 0; i < series->count; i++)
		search.sums[i + 1] = combine(search.sums[i], pool_of(&series->items[i]), 1);
	propose_bounds(&search);
	do
		settle_bounds(&search);
	while (drop_weakest_bound(&search, threshold));
	for (size_t i = 0; i + 1 < search.bounds.count; i++)
		vec_push(&segments,
		         (struct segment){search.bounds.items[i], search.bounds.items[i + 1],
		                          segment_pool(&search, i)});
	return segments;
}

/* The pool of those that are not suspect, and their scatter. */
static struct scatter pool_usual_levels(const struct level_series *series, const bool *is_suspect,
                                        struct level_pool *usual)
{
	double squares = 0, degrees = -1;

	*usual = (struct level_pool){0};
	for (u32 i = 0; i < series->count; i++)
		if (!is_suspect[i])
			*usual = combine(*usual, pool_of(&series->items[i]), 1);
	for (u32 i = 0; i < series->count; i++)
		if (!is_suspect[i]) {
			squares += squared_residual(&series->items[i], pool_value(usual));
			degrees++;
		}
	return moderate(squares / fmax(degrees, 1), degrees);
}

odd_level_vec find_odd_levels(const struct level_series *series, double threshold)
{
	SCOPED(memory) bool *is_suspect = NEW_ARRAY(bool, series->count);
	double middle = median_value(series);
	double limit = PROPOSING * fmax(scatter_about_median(series), 1);
	odd_level_vec odd = {0};
	u32 suspects = 0;

	for (u32 i = 0; i < series->count; i++) {
		is_suspect[i] = squared_residual(&series->items[i], middle) > limit;
		suspects += is_suspect[i];
	}
	if (!suspects || 2 * suspects >= series->count)
		return odd;
	struct level_pool usual;
	struct scatter scatter = pool_usual_levels(series, is_suspect, &usual);

	for (u32 i = 0; i < series->count; i++) {
		struct level_pool own = pool_of(&series->items[i]);

		if (is_suspect[i] && test_pools(series, scatter, own, usual) <= threshold)
			vec_push(&odd, (struct odd_level){i, own, usual});
	}
	return odd;
}
