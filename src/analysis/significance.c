#include "analysis/significance.h"

#include <math.h>

#include "analysis/run_variance.h"
#include "analysis/statistics.h"
#include "base/weight.h"

/* For the functions' self weights, and again for the frames. With the next, that is 5% in all. */
#define FALSE_ALARM_RATE 0.02
#define FALSE_ALARM_RATE_OF_TOTALS 0.01

/* Differences of neighbours are worth two thirds of a degree each. */
#define DEGREES_OF_SLICES (SIDES * (VIEW_SLICES - 1) * 2.0 / 3)
/* What the variance of the other functions counts for, beside that of a function's own runs. */
#define DEGREES_OF_PRIOR 4
/* With fewer on both sides together nothing can be significant, so it does not count as a test. */
#define FEWEST_SAMPLES_TESTED 6
/* With one run a side, so many standard deviations between runs are no change. */
#define DEVIATIONS_ALLOWED 3
/* With few samples that deviation is barely known, so the allowance for it has a limit. */
#define LARGEST_RATIO_ALLOWED 2
#define LARGEST_CHANGE_SOUGHT 1000

double dispersion(const struct comparison *comparison, const struct difference *difference)
{
	double shares[SIDES];

	for (int i = 0; i < SIDES; i++)
		shares[i] = share_of(difference->amounts[i].weight,
		                     comparison->alignment.sides[i].total.weight);
	/* A new function that runs in one stretch is as uneven as can be, and is no noise. */
	for (int i = 0; i < SIDES; i++)
		if (ABSENT_RATIO * shares[i] < shares[!i])
			return MAX(1, difference->unevenness[i]);
	return MAX(1, MAX(difference->unevenness[BEFORE], difference->unevenness[AFTER]));
}

/* Times the variance of one run, it is that of the difference of the sides' means. */
static double run_factor(const struct comparison *comparison)
{
	return 1 / (double)comparison->runs[BEFORE] + 1 / (double)comparison->runs[AFTER];
}

static double sample_weight_before(const struct comparison *comparison)
{
	struct amount all = comparison->alignment.sides[BEFORE].total;

	if (!comparison->alignment.counts_samples)
		return comparison->sample_weight;
	return comparison->scale * share_of(all.weight, all.samples);
}

double noise_variance(const struct comparison *comparison, double before, double after)
{
	return before * sample_weight_before(comparison) + after * comparison->sample_weight +
	       comparison->run_variance * (before * before / (double)comparison->runs[BEFORE] +
	                                   after * after / (double)comparison->runs[AFTER]);
}

/* One side did so much more work than the scale says, or less, as far as runs may differ. */
static double allowed_ratio(const struct comparison *comparison,
                            const struct difference *difference)
{
	if (has_repeated_runs(comparison) || difference == &comparison->totals[ROOT])
		return 1;
	double most = fmin(exp(DEVIATIONS_ALLOWED * sqrt(SIDES * comparison->run_variance)),
	                   LARGEST_RATIO_ALLOWED);

	return fmin(fmax(1 + relative_change(comparison, difference), 1 / most), most);
}

/* A likelihood-ratio test of the counts of samples. */
static double test_counts(const struct comparison *comparison, const struct difference *difference)
{
	const struct side *sides = comparison->alignment.sides;
	double odds = sample_weight_before(comparison) / comparison->sample_weight;
	double allowed = odds * allowed_ratio(comparison, difference);
	/* The share of its samples that would fall after, if it had not changed. */
	double part = allowed / (1 + allowed), counts[SIDES], all[SIDES];

	/* Weights decide the balance, and sample counts how much it can be trusted. */
	for (int i = 0; i < SIDES; i++) {
		all[i] = (double)sides[i].total.samples;
		counts[i] = all[i] * share_of(difference->amounts[i].weight, sides[i].total.weight);
	}
	double count = counts[BEFORE] + counts[AFTER], rest = all[BEFORE] + all[AFTER] - count;
	double samples =
		(double)(difference->amounts[BEFORE].samples + difference->amounts[AFTER].samples);
	double statistic = deviance(counts[BEFORE], count * (1 - part)) +
	                   deviance(counts[AFTER], count * part);
	double excess = dispersion(comparison, difference);

	if (comparison->options.scaling == SCALE_SHARE && allowed == odds)
		statistic += deviance(all[BEFORE] - counts[BEFORE], rest * (1 - part)) +
		             deviance(all[AFTER] - counts[AFTER], rest * part);
	statistic /= excess * MAX(1, count / samples) +
	             comparison->scale_variance * count * part * (1 - part);
	return p_value(statistic, excess > 1 ? DEGREES_OF_SLICES : 0);
}

/* Of the logarithm of a typical function of that size, in one run. */
static double prior_variance(const struct comparison *comparison,
                             const struct difference *difference)
{
	double weight =
		scaled_before(comparison, difference) + (double)difference->amounts[AFTER].weight;

	return comparison->run_variance + 1 / (weight / SIDES / sample_in_run(comparison) + 0.5);
}

struct estimate {
	double variance, degrees;
};

/*
 * A few runs often agree by chance, so the other functions may raise a function's variance. They
 * never lower it, and add fewer degrees of freedom the more it exceeds theirs.
 */
static struct estimate moderated_variance(const struct comparison *comparison,
                                          const struct difference *difference)
{
	double degrees = (double)(comparison->runs[BEFORE] + comparison->runs[AFTER] - SIDES);
	double own = difference->run_variance, prior = prior_variance(comparison, difference);

	if (own > prior)
		return (struct estimate){own, degrees + DEGREES_OF_PRIOR * prior / own};
	return (struct estimate){(degrees * own + DEGREES_OF_PRIOR * prior) /
	                                 (degrees + DEGREES_OF_PRIOR),
	                         degrees + DEGREES_OF_PRIOR};
}

static double test_runs(const struct comparison *comparison, const struct difference *difference)
{
	struct estimate estimate = moderated_variance(comparison, difference);

	/* One run has then turned the sum against all the others. */
	if (difference->log_ratio * absolute_change(comparison, difference) <= 0)
		return 1;
	return student_p_value(difference->log_ratio /
	                               sqrt(estimate.variance * run_factor(comparison)),
	                       estimate.degrees);
}

bool is_testable(const struct difference *difference)
{
	return difference->amounts[BEFORE].samples + difference->amounts[AFTER].samples >=
	       FEWEST_SAMPLES_TESTED;
}

static double test(const struct comparison *comparison, const struct difference *difference)
{
	if (!comparison->judges_noise || !is_testable(difference))
		return 1;
	double p = comparison->alignment.counts_samples ? test_counts(comparison, difference) : 0;

	return has_repeated_runs(comparison) ? fmax(p, test_runs(comparison, difference)) : p;
}

static double margin_of(const struct comparison *comparison, const struct difference *difference)
{
	double sampling = 0;

	for (int i = 0; i < SIDES; i++)
		if (difference->amounts[i].samples)
			sampling += dispersion(comparison, difference) /
			            (double)difference->amounts[i].samples;
	if (!has_repeated_runs(comparison)) {
		double between =
			comparison->run_variance * (is_new_or_gone(difference) ? 1 : SIDES);

		return Z_95 * sqrt(sampling + comparison->scale_variance + between);
	}
	struct estimate estimate = moderated_variance(comparison, difference);

	/* The side that has none adds nothing to the pooled variance, and needs no interval. */
	if (is_new_or_gone(difference)) {
		double runs = (double)comparison->runs[difference->amounts[AFTER].weight > 0];
		double all = (double)(comparison->runs[BEFORE] + comparison->runs[AFTER] - SIDES);

		estimate.variance *= all / fmax(runs - 1, 1) / runs;
	} else {
		estimate.variance *= run_factor(comparison);
	}
	return fmax(Z_95 * sqrt(sampling),
	            student_t_for(0.05, estimate.degrees) * sqrt(estimate.variance));
}

static bool same_amounts(const struct difference *a, const struct difference *b)
{
	return memcmp(a->amounts, b->amounts, sizeof(a->amounts)) == 0;
}

/* Each further test costs Student's t much power, so what is too small to report is apart. */
static bool is_tested_apart(const struct comparison *comparison,
                            const struct difference *difference)
{
	return has_repeated_runs(comparison) &&
	       fmax(scaled_before(comparison, difference),
	            (double)difference->amounts[AFTER].weight) < smallest_reported(comparison);
}

/* Tests whose false alarms are held to one rate. */
struct family {
	struct difference *differences;
	size_t count;
	double false_alarm_rate;
	size_t twin_distance; /* a leaf's self weight is the same test as its total, so far before
	                         it */
};

/* Returns the number of tests. */
static size_t judge(const struct comparison *comparison, struct family family)
{
	SCOPED(vec) VEC(double) p_values = {0};

	for (size_t i = 0; i < family.count; i++) {
		struct difference *difference = &family.differences[i];
		bool is_twin = family.twin_distance && i >= family.twin_distance &&
		               same_amounts(difference, difference - family.twin_distance);

		difference->p_value = test(comparison, difference);
		if (is_testable(difference) && !is_twin && !is_tested_apart(comparison, difference))
			vec_push(&p_values, difference->p_value);
	}
	double threshold = holm_threshold(p_values.items, p_values.count, family.false_alarm_rate);

	for (size_t i = 0; i < family.count; i++) {
		struct difference *difference = &family.differences[i];
		double change = fabs(absolute_change(comparison, difference));
		bool is_significant = difference->p_value <= threshold;

		if (is_tested_apart(comparison, difference))
			is_significant = difference->p_value <=
			                 family.false_alarm_rate / (double)family.count;
		if (change > 0 && change >= smallest_reported(comparison) &&
		    (is_significant || !comparison->judges_noise))
			difference->verdict = VERDICT_CHANGED;
		else if (is_significant)
			difference->verdict = VERDICT_SMALL;
		if (difference->verdict == VERDICT_CHANGED && comparison->judges_noise)
			difference->margin = (float)margin_of(comparison, difference);
	}
	return p_values.count;
}

size_t judge_differences(struct comparison *comparison)
{
	size_t frames = comparison->alignment.common.frames.count;
	size_t nodes = comparison->alignment.common.tree.nodes.count;

	judge(comparison, (struct family){comparison->totals, 2 * nodes, FALSE_ALARM_RATE, nodes});
	judge(comparison,
	      (struct family){comparison->function_totals, frames, FALSE_ALARM_RATE_OF_TOTALS});
	if (comparison->judges_noise)
		comparison->totals[ROOT].margin =
			(float)margin_of(comparison, &comparison->totals[ROOT]);
	return judge(comparison, (struct family){comparison->functions, frames, FALSE_ALARM_RATE});
}

/* The function as it would be if it weighed so much after. */
static struct difference grown_to(const struct comparison *comparison, struct difference function,
                                  double weight)
{
	double half_sample = sample_in_run(comparison) / 2;

	function.amounts[AFTER] = (struct amount){
		rounded_weight(weight), rounded_weight(weight / comparison->sample_weight)};
	function.log_ratio =
		log((weight + half_sample) / (scaled_before(comparison, &function) + half_sample));
	if (!function.amounts[BEFORE].weight)
		function.run_variance = prior_variance(comparison, &function);
	return function;
}

/* Infinite if nothing would do. */
static double least_added_weight(const struct comparison *comparison, struct difference function,
                                 double threshold)
{
	double before = scaled_before(comparison, &function);
	double total = (double)comparison->totals[ROOT].amounts[AFTER].weight;
	double most = LARGEST_CHANGE_SOUGHT * (before > 0 ? before : total);
	double added = fmax(smallest_reported(comparison), comparison->sample_weight);

	while (added < most) {
		struct difference grown = grown_to(comparison, function, before + added);

		if (test(comparison, &grown) <= threshold)
			return added;
		added *= 1.02;
	}
	return INFINITY;
}

void find_sensitivity(struct comparison *comparison, size_t tests)
{
	double threshold = FALSE_ALARM_RATE / (double)(tests + 1);

	if (!comparison->judges_noise)
		return;
	comparison->detectable_if_new =
		least_added_weight(comparison, (struct difference){0}, threshold) /
		(double)comparison->totals[ROOT].amounts[AFTER].weight;
	if (comparison->widest_function == NO_ID)
		return;
	const struct difference *widest = &comparison->functions[comparison->widest_function];

	comparison->detectable_in_widest = least_added_weight(comparison, *widest, threshold) /
	                                   scaled_before(comparison, widest);
}
