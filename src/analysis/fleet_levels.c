#include "analysis/fleet_levels.h"

#include <math.h>

#include "analysis/statistics.h"

#define UNIT_SPREAD 0.1
/* Residuals are clipped at so many deviations, which leaves this part of a normal variance. */
#define CLIP 2.0
#define CLIPPED_VARIANCE 0.92
#define FAR_OUT 4.0
#define ROUNDS 5
#define NOISE_FUNCTIONS 40
/* What the other functions' spread is worth beside a function's own, in degrees of freedom. */
#define PRIOR_DEGREES 6.0
/* No two runs of a program agree to better than about 2%. */
#define LEAST_VARIANCE 0.04
/* Up to so many steps cannot show how one function drifts on all hosts, so 3.5% is assumed. */
#define FEW_STEPS 6.0
#define ASSUMED_DRIFT_VARIANCE 0.12

static double transform(const struct fleet_table *table, double share)
{
	/* Anscombe's 3/8 keeps the variance of small counts below 1. */
	double count = share * table->usual_samples + 0.375;

	return 2 / UNIT_SPREAD * asinh(UNIT_SPREAD * sqrt(count));
}

/* At this value, the part of the unit variance that is not sampling error. */
static double proportional_part(double value)
{
	double root = tanh(MAX(value, 0) * UNIT_SPREAD / 2);

	return root * root;
}

struct observation {
	double value, share;
	double sampling, proportional; /* its variance is the first plus a multiple of the second */
	double variance;
	u32 places[FLEET_AXES];
};

/* Value = the step's effect + the host's effect, so that a missing capture changes no level. */
struct two_way_fit {
	const struct fleet_table *table;
	VEC(struct observation) observations;
	double *effects[FLEET_AXES];
	struct level_series *axes;
	double degrees; /* of the residuals */
};

static void two_way_fit_release(struct two_way_fit *fit)
{
	vec_free(&fit->observations);
	free(fit->effects[STEP_AXIS]);
	free(fit->effects[HOST_AXIS]);
}

/* A host that is seen once would explain its capture, and leave nothing for the step. */
static bool has_effect(const struct two_way_fit *fit, enum fleet_axis axis, u32 place)
{
	return axis == STEP_AXIS || fit->axes[axis].items[place].groups > 1;
}

static double fitted(const struct two_way_fit *fit, const struct observation *observation)
{
	return fit->effects[STEP_AXIS][observation->places[STEP_AXIS]] +
	       fit->effects[HOST_AXIS][observation->places[HOST_AXIS]];
}

static double clipped_residual(const struct two_way_fit *fit, const struct observation *observation)
{
	double limit = CLIP * sqrt(observation->variance);
	double residual = observation->value - fitted(fit, observation);

	return fmax(-limit, fmin(limit, residual));
}

static void observe(struct two_way_fit *fit, u32 row)
{
	const struct fleet_table *table = fit->table;
	size_t effects = table->step_count, hosts_with_effect = 0;

	vec_each(group, &table->groups) {
		double share = group->scale * group_weight(table, group, row);

		vec_push(&fit->observations,
		         (struct observation){transform(table, share), share,
		                              .places = {group->step, group->host}});
		for (enum fleet_axis axis = 0; axis < FLEET_AXES; axis++) {
			struct level_estimate *level =
				&fit->axes[axis].items[vec_last(&fit->observations).places[axis]];

			level->groups++;
			level->samples += group->samples;
			level->share += share * group->samples;
		}
	}
	for (u32 host = 0; host < table->host_count; host++)
		hosts_with_effect += has_effect(fit, HOST_AXIS, host);
	effects += MAX(hosts_with_effect, 1) - 1;
	fit->degrees = fmax((double)table->groups.count - (double)effects, 0);
	/* The spread of single captures of one step is what odd hosts are judged by. */
	if (table->step_count == 1 && !hosts_with_effect)
		fit->degrees = 0;
}

static void add_median_residuals(struct two_way_fit *fit, enum fleet_axis axis)
{
	const struct level_series *series = &fit->axes[axis];
	SCOPED(memory) double *residuals = NEW_ARRAY(double, fit->observations.count);
	SCOPED(memory) u32 *next = NEW_ARRAY(u32, series->count);

	for (u32 i = 1; i < series->count; i++)
		next[i] = next[i - 1] + series->items[i - 1].groups;
	vec_each(observation, &fit->observations)
		residuals[next[observation->places[axis]]++] =
			observation->value - fitted(fit, observation);
	for (u32 i = 0; i < series->count; i++)
		if (has_effect(fit, axis, i))
			fit->effects[axis][i] +=
				median(residuals + next[i] - series->items[i].groups,
			               series->items[i].groups);
}

/* One round of Huber's estimate of location. */
static void add_mean_residuals(struct two_way_fit *fit, enum fleet_axis axis)
{
	u32 count = fit->axes[axis].count;
	SCOPED(memory) double *sums = NEW_ARRAY(double, count), *weights = NEW_ARRAY(double, count);

	vec_each(observation, &fit->observations) {
		sums[observation->places[axis]] +=
			clipped_residual(fit, observation) / observation->variance;
		weights[observation->places[axis]] += 1 / observation->variance;
	}
	for (u32 i = 0; i < count; i++)
		if (has_effect(fit, axis, i))
			fit->effects[axis][i] += sums[i] / weights[i];
}

static void split_variances(struct two_way_fit *fit)
{
	for (size_t i = 0; i < fit->observations.count; i++) {
		struct observation *observation = &fit->observations.items[i];

		observation->proportional = proportional_part(fitted(fit, observation));
		observation->sampling = (1 - observation->proportional) *
		                        fit->table->usual_samples /
		                        fit->table->groups.items[i].samples;
	}
}

static void set_variances(struct two_way_fit *fit, double between_captures)
{
	vec_each(observation, &fit->observations)
		observation->variance =
			observation->sampling + observation->proportional * between_captures;
}

/* What the residuals have beyond sampling error. Where a function is absent, they do not count. */
static double estimate_spread(const struct two_way_fit *fit, bool clips)
{
	double correction = (double)fit->observations.count / fit->degrees, excess = 0, weights = 0;

	vec_each(observation, &fit->observations) {
		double weight = observation->proportional / pow(observation->variance, 2);
		double square = pow(observation->value - fitted(fit, observation), 2) * correction;

		if (clips)
			square = fmin(square, CLIP * CLIP * observation->variance) /
			         CLIPPED_VARIANCE;
		excess += weight * (square - observation->sampling);
		weights += weight * observation->proportional;
	}
	return weights > 0 ? fmax(excess / weights, LEAST_VARIANCE) : LEAST_VARIANCE;
}

/* Returns the row's own estimate of the spread between captures. */
static double fit_effects(struct two_way_fit *fit, double prior)
{
	for (int round = 0; round < 2; round++) {
		add_median_residuals(fit, STEP_AXIS);
		add_median_residuals(fit, HOST_AXIS);
	}
	split_variances(fit);
	set_variances(fit, prior);
	double own = fit->degrees > 0 ? estimate_spread(fit, false) : prior;

	for (int round = 0; round < ROUNDS; round++) {
		double pooled = (own * fit->degrees + prior * PRIOR_DEGREES) /
		                (fit->degrees + PRIOR_DEGREES);

		/* A noisy function is not made quieter by the others. */
		set_variances(fit, fmax(own, pooled));
		add_mean_residuals(fit, STEP_AXIS);
		add_mean_residuals(fit, HOST_AXIS);
		if (fit->degrees > 0)
			own = estimate_spread(fit, true);
	}
	return own;
}

static void describe_levels(const struct two_way_fit *fit, const struct fleet_noise *noise,
                            enum fleet_axis axis)
{
	struct level_series *series = &fit->axes[axis];
	SCOPED(memory) double *weights = NEW_ARRAY(double, series->count);

	vec_each(observation, &fit->observations) {
		u32 place = observation->places[axis];
		struct level_estimate *level = &series->items[place];

		weights[place] += 1 / observation->variance;
		level->common_variance += noise->common[axis] * observation->proportional;
		level->value = fit->effects[axis][place];
		if (!has_effect(fit, axis, place))
			level->value = observation->value - fitted(fit, observation);
	}
	for (u32 i = 0; i < series->count; i++) {
		struct level_estimate *level = &series->items[i];

		level->capture_variance = 1 / (weights[i] * CLIPPED_VARIANCE);
		level->common_variance /= level->groups;
		level->share /= level->samples;
	}
	/* Without residuals it is sampling error alone, which is known. */
	series->capture_degrees = fit->degrees > 0 ? fit->degrees + 2 * PRIOR_DEGREES : INFINITY;
	series->common_degrees = noise->common_degrees[axis];
	series->tail_degrees = noise->tail_degrees;
}

struct row_levels fit_row(const struct fleet_table *table, const struct fleet_noise *noise, u32 row)
{
	struct row_levels levels = {{{.count = table->step_count}, {.count = table->host_count}}};
	SCOPED(two_way_fit) struct two_way_fit fit = {table, .axes = levels.axes};

	for (enum fleet_axis axis = 0; axis < FLEET_AXES; axis++) {
		levels.axes[axis].items = NEW_ARRAY(struct level_estimate, levels.axes[axis].count);
		fit.effects[axis] = NEW_ARRAY(double, levels.axes[axis].count);
	}
	observe(&fit, row);
	levels.between_captures = fit_effects(&fit, noise->between_captures);
	for (enum fleet_axis axis = 0; axis < FLEET_AXES; axis++)
		describe_levels(&fit, noise, axis);
	levels.values = NEW_ARRAY(double, table->groups.count);
	levels.variances = NEW_ARRAY(double, table->groups.count);
	for (size_t i = 0; i < table->groups.count; i++) {
		const struct observation *observation = &fit.observations.items[i];
		double square = pow(observation->value - fitted(&fit, observation), 2);
		double free_part = fit.degrees / (double)table->groups.count;

		levels.values[i] =
			observation->value - fit.effects[STEP_AXIS][observation->places[STEP_AXIS]];
		levels.variances[i] = observation->variance;
		if (observation->proportional < 0.3)
			continue;
		levels.residuals += free_part;
		levels.outliers += free_part > 0 &&
		                   square > FAR_OUT * FAR_OUT * free_part * observation->variance;
	}
	return levels;
}

void row_levels_release(struct row_levels *levels)
{
	free(levels->axes[STEP_AXIS].items);
	free(levels->axes[HOST_AXIS].items);
	free(levels->values);
	free(levels->variances);
}

/* By how much neighbours differ beyond what their captures explain. One change does not count. */
static double excess_between_neighbours(const struct level_series *series)
{
	u32 count = series->count - 1;
	SCOPED(memory) double *squares = NEW_ARRAY(double, count);
	SCOPED(memory) double *expected = NEW_ARRAY(double, count);

	for (u32 i = 0; i < count; i++) {
		const struct level_estimate *level = &series->items[i];

		squares[i] = pow(level[1].value - level->value, 2);
		expected[i] = level[1].capture_variance + level->capture_variance;
	}
	return (median(squares, count) / MEDIAN_OF_SQUARE - median(expected, count)) / 2;
}

/* Those that stand apart from both neighbours, on the same side. */
static void count_lone_levels(const struct level_series *series, double *levels, double *outliers)
{
	for (u32 i = 1; i + 1 < series->count; i++) {
		const struct level_estimate *level = &series->items[i];
		double left = level->value - level[-1].value, right = level->value - level[1].value;

		if (level->common_variance < level->capture_variance / 2)
			continue;
		*levels += 1;
		*outliers += left * right > 0 && fmin(left * left, right * right) >
		                                         FAR_OUT * FAR_OUT * level_variance(level);
	}
}

/* Tails are taken to be heavy until many captures without an outlier show that they are not. */
static double estimate_tail_degrees(const struct fleet_table *table,
                                    const struct fleet_noise *noise, const id_vec *rows)
{
	double residuals = 0, outliers = 0;

	vec_each(row, rows) {
		SCOPED(row_levels) struct row_levels levels = fit_row(table, noise, *row);

		residuals += levels.residuals;
		outliers += levels.outliers;
		for (enum fleet_axis axis = 0; axis < FLEET_AXES && levels.residuals == 0; axis++)
			count_lone_levels(&levels.axes[axis], &residuals, &outliers);
	}
	return 3.2 + residuals / (40 + 120 * outliers);
}

static double proportional_part_of_row(const struct fleet_table *table, u32 row)
{
	return proportional_part(transform(table, table->mean_shares[row]));
}

static void estimate_common_noise(const struct fleet_table *table, struct fleet_noise *noise,
                                  const id_vec *rows, enum fleet_axis axis)
{
	SCOPED(vec) weighted_value_vec estimates = {0};
	u32 count = axis == STEP_AXIS ? table->step_count : table->host_count;
	double functions = 0;

	if (count < 2)
		return;
	vec_each(row, rows) {
		SCOPED(row_levels) struct row_levels levels = fit_row(table, noise, *row);
		double part = proportional_part_of_row(table, *row);
		double excess = excess_between_neighbours(&levels.axes[axis]);

		vec_push(&estimates, (struct weighted_value){excess / part, part * part});
		functions += part;
	}
	noise->common[axis] = fmax(weighted_median(&estimates), LEAST_VARIANCE);
	if (axis == STEP_AXIS) {
		double assumed = ASSUMED_DRIFT_VARIANCE * pow(fmin(FEW_STEPS / count, 1), 2);

		noise->common[axis] = fmax(noise->common[axis], assumed);
	}
	noise->common_degrees[axis] = 3 + functions * (count - 1) / 2;
}

struct fleet_noise estimate_fleet_noise(const struct fleet_table *table)
{
	SCOPED(vec) id_vec rows = widest_rows(table, &table->matrix.self_rows, NOISE_FUNCTIONS);
	SCOPED(vec) weighted_value_vec spreads = {0};
	struct fleet_noise noise = {.between_captures = LEAST_VARIANCE};

	if (!rows.count)
		return noise;
	vec_each(row, &rows) {
		SCOPED(row_levels) struct row_levels levels = fit_row(table, &noise, *row);

		vec_push(&spreads,
		         (struct weighted_value){levels.between_captures,
		                                 pow(proportional_part_of_row(table, *row), 2)});
	}
	noise.between_captures = weighted_median(&spreads);
	for (enum fleet_axis axis = 0; axis < FLEET_AXES; axis++)
		estimate_common_noise(table, &noise, &rows, axis);
	noise.tail_degrees = estimate_tail_degrees(table, &noise, &rows);
	return noise;
}
