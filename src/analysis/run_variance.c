#include "analysis/run_variance.h"

#include <math.h>

#include "analysis/statistics.h"

/* With fewer functions, the changed ones would be taken for noise. */
#define FEWEST_FOR_MEDIAN 8
#define FEWEST_FOR_QUARTILE 12

typedef VEC(double) number_vec;

struct run {
	const struct view_slice *parts;
	size_t part_count;
	double seconds;
	double exposure; /* its share of the work of its side */
};

typedef VEC(struct run) run_vec;

/* In the order of the sources' names, so that the order of the arguments changes no sum. */
static run_vec list_runs(const struct view *view)
{
	SCOPED(memory) struct run *by_number = NEW_ARRAY(struct run, view->sources.count);
	SCOPED(memory) bool *has_weight = NEW_ARRAY(bool, view->sources.count);
	run_vec runs = {0};

	vec_each(part, &view->slices) {
		if (!by_number[part->slice].part_count++)
			by_number[part->slice].parts = part;
		has_weight[part->slice] |= part->weight > 0;
	}
	vec_each(source, &view->sources) {
		by_number[source->run].seconds = view_source_seconds(source);
		if (has_weight[source->run])
			vec_push(&runs, by_number[source->run]);
	}
	return runs;
}

size_t count_runs(const struct view *view)
{
	if (!view->slices_are_runs)
		return 1;
	SCOPED(vec) run_vec runs = list_runs(view);

	return runs.count;
}

double sample_in_run(const struct comparison *comparison)
{
	return comparison->sample_weight * (double)comparison->runs[AFTER];
}

static void fill_with_run(struct row_table *table, const struct side *side, const struct run *run)
{
	for (size_t i = 0; i < run->part_count; i++)
		amount_add(&table->own[side->nodes[run->parts[i].node]],
		           (struct amount){run->parts[i].weight});
	row_table_fill(table);
}

static double mean_samples(const struct comparison *comparison, const struct difference *difference)
{
	double weight = (scaled_before(comparison, difference) +
	                 (double)difference->amounts[AFTER].weight) /
	                2;

	return weight / sample_in_run(comparison);
}

/* The median of the functions' ratios to their side's sum; 0 if too few functions tell it. */
static double steady_exposure(const struct comparison *comparison, int which,
                              const struct row_table *table)
{
	SCOPED(vec) number_vec ratios = {0};

	for (size_t i = 0; i < table->common->frames.count; i++) {
		const struct difference *function = &comparison->functions[i];

		if (!is_new_or_gone(function) && table->rows[i].weight &&
		    mean_samples(comparison, function) >= FEWEST_STEADY_SAMPLES)
			vec_push(&ratios,
			         share_of(table->rows[i].weight, function->amounts[which].weight));
	}
	return ratios.count < FEWEST_STEADY_FUNCTIONS ? 0 : median(ratios.items, ratios.count);
}

static double exposure_of(const struct comparison *comparison, int which, const struct run *run,
                          struct row_table *table)
{
	const struct side *side = &comparison->alignment.sides[which];
	enum scaling scaling = comparison->options.scaling;

	if (scaling == SCALE_TIME)
		return run->seconds;
	if (scaling == SCALE_NONE || scaling == SCALE_RATIO)
		return 1;
	fill_with_run(table, side, run);
	double steady = scaling == SCALE_STEADY ? steady_exposure(comparison, which, table) : 0;
	u64 weight = table->rows[table->common->frames.count + ROOT].weight;

	return steady > 0 ? steady : share_of(weight, side->total.weight);
}

/* Adds the side's mean logarithm to each log_ratio, and its sum of squares to each variance. */
static void measure_side(struct comparison *comparison, int which, struct row_table *table)
{
	const struct side *side = &comparison->alignment.sides[which];
	SCOPED(vec) run_vec runs = list_runs(side->view);
	SCOPED(memory) double *means = NEW_ARRAY(double, table->count);
	/* The slices are in their own view's fractions. */
	double factor = pow(10, table->common->decimals - side->view->decimals);
	double scale = which == BEFORE ? comparison->scale : 1, all = 0, done = 0;

	vec_each(run, &runs) {
		run->exposure = exposure_of(comparison, which, run, table);
		all += run->exposure;
	}
	vec_each(run, &runs) {
		double to_samples =
			factor * scale * all / run->exposure / sample_in_run(comparison);

		fill_with_run(table, side, run);
		done++;
		for (size_t i = 0; i < table->count; i++) {
			/* Half a sample is added, since a run may have none. */
			double value = log((double)table->rows[i].weight * to_samples + 0.5);
			double step = value - means[i];

			means[i] += step / done;
			comparison->functions[i].run_variance += step * (value - means[i]);
		}
	}
	for (size_t i = 0; i < table->count; i++)
		comparison->functions[i].log_ratio += which == BEFORE ? -means[i] : means[i];
}

void measure_runs(struct comparison *comparison, struct row_table *table)
{
	double degrees = (double)(comparison->runs[BEFORE] + comparison->runs[AFTER] - SIDES);
	/* The median of such estimates is too low by this factor (Wilson and Hilferty). */
	double bias = pow(1 - 2 / (9 * degrees), 3);
	SCOPED(vec) number_vec excesses = {0};

	for (int which = 0; which < SIDES; which++)
		measure_side(comparison, which, table);
	for (size_t i = 0; i < table->count; i++)
		comparison->functions[i].run_variance /= degrees;
	for (size_t i = 0; i < table->common->frames.count; i++) {
		const struct difference *function = &comparison->functions[i];
		double samples = mean_samples(comparison, function);

		if (!is_new_or_gone(function) && samples >= FEWEST_STEADY_SAMPLES)
			vec_push(&excesses, function->run_variance / bias - 1 / samples);
	}
	comparison->knows_run_variance = true;
	if (excesses.count)
		comparison->run_variance = fmax(0, median(excesses.items, excesses.count));
}

void infer_run_variance(struct comparison *comparison)
{
	SCOPED(vec) number_vec ratios = {0}, sampling = {0}, excesses = {0};

	for (size_t i = 0; i < comparison->alignment.common.frames.count; i++) {
		const struct difference *function = &comparison->functions[i];
		double before = (double)function->amounts[BEFORE].samples,
		       after = (double)function->amounts[AFTER].samples;

		if (is_new_or_gone(function) || before == 0 || after == 0 ||
		    before + after < 2 * FEWEST_STEADY_SAMPLES)
			continue;
		vec_push(&ratios, log1p(relative_change(comparison, function)));
		vec_push(&sampling, 1 / before + 1 / after);
	}
	if (ratios.count < FEWEST_FOR_MEDIAN)
		return;
	double count = (double)ratios.count, rank = 0.5, coverage = 0.5;

	/* Sampling hides much of the spread, so take the upper end of what the functions allow. */
	if (ratios.count >= FEWEST_FOR_QUARTILE) {
		rank = 0.75;
		coverage = rank - sqrt(rank * (1 - rank) / count);
	}
	vec_append(&excesses, &ratios);
	double middle = median(excesses.items, excesses.count), z = z_for(1 - coverage);

	for (size_t i = 0; i < ratios.count; i++)
		excesses.items[i] = pow((ratios.items[i] - middle) / z, 2) - sampling.items[i];
	comparison->run_variance = fmax(0, quantile(excesses.items, excesses.count, rank)) / SIDES;
	comparison->knows_run_variance = true;
}
