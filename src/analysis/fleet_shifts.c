#include "analysis/fleet_shifts.h"

#include <math.h>

#include "analysis/change_points.h"

/* How often an unchanged fleet may show a change over its steps, and how often an odd host. */
#define STEP_ERROR_RATE 0.025
#define HOST_ERROR_RATE 0.01
/* The groups' scales are not more exact than this. */
#define LEAST_RELATIVE_CHANGE 0.05
/* With fewer at every step and on every host, no test can succeed. */
#define LEAST_HITS 8

int side_of_shift(const struct shift *shift, u32 step, u32 host)
{
	if (step < shift->since || step >= shift->until)
		return SIDES;
	if (shift->host != NO_ID)
		return host == shift->host ? AFTER : BEFORE;
	return step < shift->at ? BEFORE : AFTER;
}

/* Those that have the share and the samples to be worth a test, at some step or on some host. */
static void mark_wide_rows(const struct fleet_table *table, enum fleet_axis axis,
                           double least_share, bool *is_wide)
{
	size_t count = table->groups.count;
	SCOPED(memory) struct keyed *order = NEW_ARRAY(struct keyed, count);
	SCOPED(memory) double *hits = NEW_ARRAY(double, table->matrix.rows.count);
	SCOPED(vec) id_vec touched = {0};
	double samples = 0;

	for (size_t i = 0; i < count; i++) {
		const struct fleet_group *group = &table->groups.items[i];

		order[i] = (struct keyed){axis == STEP_AXIS ? group->step : group->host, i};
	}
	keyed_sort(order, count);
	for (size_t i = 0; i < count; i++) {
		const struct fleet_group *group = &table->groups.items[order[i].value];

		samples += group->samples;
		vec_each(cell, &group_column(table, group)->cells) {
			if (hits[cell->row] == 0)
				vec_push(&touched, cell->row);
			hits[cell->row] += cell->weight * group->scale * group->samples;
		}
		if (i + 1 < count && order[i + 1].key == order[i].key)
			continue;
		vec_each(row, &touched) {
			is_wide[*row] |= hits[*row] >= fmax(least_share * samples, LEAST_HITS);
			hits[*row] = 0;
		}
		touched.count = 0;
		samples = 0;
	}
}

static id_vec rows_to_test(const struct fleet_table *table, double least_change)
{
	const struct matrix *matrix = &table->matrix;
	SCOPED(memory) bool *is_wide = NEW_ARRAY(bool, matrix->rows.count);
	id_vec rows = {0};

	for (enum fleet_axis axis = 0; axis < FLEET_AXES; axis++)
		mark_wide_rows(table, axis, least_change, is_wide);
	for (size_t frame = 0; frame < matrix->self_rows.count; frame++) {
		u32 self = matrix->self_rows.items[frame], total = matrix->total_rows.items[frame];

		if (is_wide[self])
			vec_push(&rows, self);
		if (is_wide[total] && table->mean_shares[total] > table->mean_shares[self] &&
		    !is_unevenly_named(table, (u32)frame))
			vec_push(&rows, total);
	}
	return rows;
}

struct shift_search {
	const struct fleet_table *table;
	double least_change;
	u32 row;
	double group_variance; /* of that row */
	shift_vec shifts;
};

static void add_shift(struct shift_search *search, struct shift shift,
                      const struct level_pool *before, const struct level_pool *after)
{
	shift.row = search->row;
	shift.name = row_name(search->table, search->row);
	shift.before = pool_share(before);
	shift.after = pool_share(after);
	shift.squared_z =
		pow(pool_value(after) - pool_value(before), 2) / (2 * search->group_variance);
	if (fabs(shift.after - shift.before) >=
	    fmax(search->least_change, LEAST_RELATIVE_CHANGE * shift.before))
		vec_push(&search->shifts, shift);
}

/* The first later segment that has undone most of the change into this one, or 0. */
static size_t find_return(const segment_vec *segments, size_t usual, size_t changed)
{
	double old_share = pool_share(&segments->items[usual].pool);
	double change = pool_share(&segments->items[changed].pool) - old_share;

	for (size_t i = changed + 1; i < segments->count; i++)
		if ((pool_share(&segments->items[i].pool) - old_share) / change < 1.0 / 3)
			return i;
	return 0;
}

static void add_step_shifts(struct shift_search *search, const segment_vec *segments)
{
	for (size_t usual = 0, i = 1; i < segments->count; i++) {
		const struct segment *before = &segments->items[usual],
				     *after = &segments->items[i];
		struct shift shift = {.since = before->from, after->from, after->to, NO_ID};
		size_t end = find_return(segments, usual, i);
		double change = pool_share(&after->pool) - pool_share(&before->pool);

		if (!end) {
			shift.kind = change > 0 ? FINDING_REGRESSION : FINDING_IMPROVEMENT;
			add_shift(search, shift, &before->pool, &after->pool);
			usual = i;
			continue;
		}
		const struct segment *later = &segments->items[end];
		double rest = (pool_share(&later->pool) - pool_share(&before->pool)) / change;

		shift.kind = FINDING_TRANSIENT;
		shift.until = later->from;
		add_shift(search, shift, &before->pool, &after->pool);
		/* If it went well beyond where it was, that is a change of its own. */
		if (rest < -0.5) {
			usual = end - 1;
			i = end - 1;
		} else {
			usual = end;
			i = end;
		}
	}
}

static void test_steps(struct shift_search *search, const struct level_series *series, size_t rows)
{
	if (series->count < 2)
		return;
	double threshold = STEP_ERROR_RATE / ((double)rows * (series->count - 1));
	SCOPED(vec) segment_vec segments = find_segments(series, threshold);

	add_step_shifts(search, &segments);
}

/* How one host stands to the levels of the steps that it has captures of. */
struct host_history {
	VEC(struct level_estimate) levels;
	id_vec steps;
};

static struct host_history *histories_of(const struct fleet_table *table,
                                         const struct row_levels *levels, u32 row)
{
	struct host_history *histories = NEW_ARRAY(struct host_history, table->host_count);

	for (size_t i = 0; i < table->groups.count; i++) {
		const struct fleet_group *group = &table->groups.items[i];
		struct host_history *history = &histories[group->host];

		/* The groups of one cell share their circumstances, so one stands for all. */
		if (history->steps.count && vec_last(&history->steps) == group->step)
			continue;
		vec_push(&history->steps, group->step);
		vec_push(&history->levels,
		         (struct level_estimate){.value = levels->values[i],
		                                 .capture_variance = levels->variances[i],
		                                 .share = group->scale *
		                                          group_weight(table, group, row),
		                                 .samples = group->samples,
		                                 .groups = 1});
	}
	return histories;
}

/* The samples of the other hosts from that step on. */
static struct level_pool others_since(const struct shift_search *search, u32 host, u32 step)
{
	struct level_pool others = {.weight = 1};
	size_t own_groups = 0, other_groups = 0;

	vec_each(group, &search->table->groups) {
		if (group->step < step)
			continue;
		if (group->host == host) {
			own_groups++;
			continue;
		}
		other_groups++;
		others.samples += group->samples;
		others.hits += group->samples * group->scale *
		               group_weight(search->table, group, search->row);
	}
	return other_groups > own_groups ? others : (struct level_pool){0};
}

/* Whether the host was like the others, and has departed from them since some step. */
static bool test_host_history(struct shift_search *search, struct level_series series, u32 host,
                              const struct host_history *history, double threshold)
{
	series.items = history->levels.items;
	series.count = (u32)history->levels.count;
	if (series.count < 3)
		return false;
	SCOPED(vec) segment_vec segments = find_segments(&series, threshold / series.count);
	const struct segment *last = &vec_last(&segments);

	if (segments.count < 2 ||
	    fabs(pool_value(&last->pool)) < 2 * fabs(pool_value(&last[-1].pool)))
		return false;
	u32 step = history->steps.items[last->from];
	struct level_pool others = others_since(search, host, step);

	if (others.samples == 0)
		return false;
	add_shift(search,
	          (struct shift){FINDING_ODD_HOST, .since = step, step, search->table->step_count,
	                         host},
	          &others, &last->pool);
	return true;
}

static void test_hosts(struct shift_search *search, const struct row_levels *levels, size_t rows)
{
	const struct level_series *series = &levels->axes[HOST_AXIS];

	if (series->count < 3)
		return;
	double threshold = HOST_ERROR_RATE / ((double)rows * series->count);
	SCOPED(vec) odd_level_vec odd = find_odd_levels(series, threshold);
	SCOPED(memory)
	struct host_history *histories = histories_of(search->table, levels, search->row);
	SCOPED(memory) bool *has_departed = NEW_ARRAY(bool, series->count);

	for (u32 host = 0; host < series->count; host++) {
		has_departed[host] =
			test_host_history(search, *series, host, &histories[host], threshold / 2);
		vec_free(&histories[host].levels);
		vec_free(&histories[host].steps);
	}
	vec_each(level, &odd)
		if (!has_departed[level->place])
			add_shift(search,
			          (struct shift){FINDING_ODD_HOST,
			                         .until = search->table->step_count,
			                         .host = level->place},
			          &level->others, &level->own);
}

shift_vec find_shifts(const struct fleet_table *table, double least_change)
{
	SCOPED(vec) id_vec rows = rows_to_test(table, least_change);
	struct fleet_noise noise = estimate_fleet_noise(table);
	struct shift_search search = {table, least_change};

	vec_each(row, &rows) {
		SCOPED(row_levels) struct row_levels levels = fit_row(table, &noise, *row);
		const struct level_series *steps = &levels.axes[STEP_AXIS];

		search.row = *row;
		search.group_variance = 0;
		for (u32 i = 0; i < steps->count; i++)
			search.group_variance +=
				(steps->items[i].capture_variance * steps->items[i].groups +
			         steps->items[i].common_variance) /
				steps->count;
		test_steps(&search, steps, rows.count);
		test_hosts(&search, &levels, rows.count);
	}
	return search.shifts;
}

static u32 distance(u32 a, u32 b)
{
	return MAX(a, b) - MIN(a, b);
}

bool shifts_coincide(const struct shift *a, const struct shift *b)
{
	u32 shortest = MIN(b->at - b->since, b->until - b->at);

	if (a->host != NO_ID || b->host != NO_ID)
		return a->host == b->host;
	return distance(a->at, b->at) <= MAX(shortest / 4, 1);
}
