#include "analysis/fleet_table.h"

#include <math.h>

#include "analysis/statistics.h"

/* Assumed where the weights cannot be sample counts: few enough to be on the safe side. */
#define SAMPLES_IF_UNKNOWN 2000
#define REFERENCE_FUNCTIONS 100
/* With fewer expected, the ratio of a function's share to its usual one is mostly chance. */
#define SAMPLES_FOR_RATIO 20

static int compare_values(const void *left, const void *right)
{
	return COMPARE(((const struct weighted_value *)left)->value,
	               ((const struct weighted_value *)right)->value);
}

double weighted_median(weighted_value_vec *values)
{
	double excess = 0;

	vec_sort(values, compare_values);
	vec_each(item, values)
		excess += item->weight / 2;
	vec_each(item, values) {
		excess -= item->weight;
		if (excess <= 0)
			return item->value;
	}
	return vec_last(values).value;
}

struct ranked_row {
	double share;
	const char *name;
	u32 row;
};

static int compare_widest_first(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;

	return a->share != b->share ? COMPARE(b->share, a->share) : strcmp(a->name, b->name);
}

id_vec widest_rows(const struct fleet_table *table, const id_vec *among, size_t most)
{
	SCOPED(vec) VEC(struct ranked_row) ranked = {0};
	id_vec rows = {0};

	vec_each(row, among)
		if (table->mean_shares[*row] > 0)
			vec_push(&ranked, (struct ranked_row){table->mean_shares[*row],
			                                      row_name(table, *row), *row});
	vec_sort(&ranked, compare_widest_first);
	for (size_t i = 0; i < MIN(most, ranked.count); i++)
		vec_push(&rows, ranked.items[i].row);
	return rows;
}

static void count_samples(struct fleet_table *table)
{
	SCOPED(memory) double *counts = NEW_ARRAY(double, table->groups.count);

	vec_each(group, &table->groups) {
		const struct column *column = group_column(table, group);

		group->samples =
			column->lacks_counts ? SAMPLES_IF_UNKNOWN : MAX(column->samples, 1);
		group->scale = 1 / column->weight;
		counts[group - table->groups.items] = group->samples;
	}
	table->usual_samples = median(counts, table->groups.count);
}

static void average_shares(struct fleet_table *table)
{
	double importance = 0;

	table->mean_shares = NEW_ARRAY(double, table->matrix.rows.count);
	vec_each(group, &table->groups)
		importance += group_importance(table, group);
	vec_each(group, &table->groups) {
		double factor = group->scale * group_importance(table, group) / importance;

		vec_each(cell, &group_column(table, group)->cells)
			table->mean_shares[cell->row] += factor * cell->weight;
	}
}

/* One that comes or goes, or lacks its name in some captures, cannot be a reference. */
static bool is_always_there(const struct fleet_table *table, u32 row)
{
	size_t expected = 0, missing = 0;

	vec_each(group, &table->groups)
		if (group->samples * table->mean_shares[row] >= 5) {
			expected++;
			missing += group_weight(table, group, row) == 0;
		}
	return 4 * missing <= expected;
}

/*
 * When one function grows, the shares of all others shrink alike. Their median ratio to what is
 * usual undoes that. The square root keeps one wide function from being the reference alone.
 */
static void rescale_together(struct fleet_table *table, const id_vec *references,
                             const struct keyed *members, size_t count)
{
	SCOPED(vec) weighted_value_vec ratios = {0};
	double samples = 0;

	for (size_t i = 0; i < count; i++)
		samples += group_importance(table, &table->groups.items[members[i].value]);
	vec_each(row, references) {
		double usual = table->mean_shares[*row], found = 0;

		if (samples * usual < SAMPLES_FOR_RATIO)
			break;
		for (size_t i = 0; i < count; i++) {
			const struct fleet_group *group = &table->groups.items[members[i].value];

			found += group_importance(table, group) * group->scale *
			         group_weight(table, group, *row);
		}
		if (found > 0)
			vec_push(&ratios,
			         (struct weighted_value){found / (samples * usual), sqrt(usual)});
	}
	if (ratios.count < 3)
		return;
	double ratio = weighted_median(&ratios);

	for (size_t i = 0; i < count; i++)
		table->groups.items[members[i].value].scale /= ratio;
}

enum pooling { EACH_GROUP, EACH_HOST, EACH_STEP, POOLINGS };

/* Captures that are too short to be scaled alone are scaled with their host and their step. */
static void rescale(struct fleet_table *table, const id_vec *references, enum pooling pooling)
{
	size_t count = table->groups.count;
	SCOPED(memory) struct keyed *members = NEW_ARRAY(struct keyed, count);

	for (size_t i = 0; i < count; i++) {
		const u64 keys[] = {i, table->groups.items[i].host, table->groups.items[i].step};

		members[i] = (struct keyed){keys[pooling], i};
	}
	keyed_sort(members, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && members[end].key == members[start].key)
			end++;
		rescale_together(table, references, members + start, end - start);
	}
}

void fleet_table_finish(struct fleet_table *table)
{
	count_samples(table);
	average_shares(table);
	SCOPED(vec)
	id_vec widest = widest_rows(table, &table->matrix.self_rows, REFERENCE_FUNCTIONS),
	       references = {0};

	vec_each(row, &widest)
		if (is_always_there(table, *row))
			vec_push(&references, *row);
	for (enum pooling pooling = 0; pooling < POOLINGS; pooling++)
		rescale(table, &references, pooling);
}

void fleet_table_release(struct fleet_table *table)
{
	matrix_release(&table->matrix);
	vec_free(&table->groups);
	free(table->mean_shares);
	free(table->unevenly_named);
}
