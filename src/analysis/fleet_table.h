/* A matrix whose columns are placed by step and host, and scaled so that they can be compared. */
#pragma once

#include "analysis/matrix.h"

/* One column: some captures of one host at one step. */
struct fleet_group {
	u32 step, host, column;
	double samples;
	double scale; /* takes a weight to a share that other functions' changes leave alone */
};

struct fleet_table {
	struct matrix matrix;
	VEC(struct fleet_group) groups; /* by step and host */
	u32 step_count, host_count;
	double usual_samples; /* of a group */
	double *mean_shares;  /* by row */
	bool *unevenly_named; /* by frame: it is of a module that only some captures name */
};

/* Once the matrix, the counts and the places of the groups are there. */
void fleet_table_finish(struct fleet_table *table);
void fleet_table_release(struct fleet_table *table);

static inline const struct column *group_column(const struct fleet_table *table,
                                                const struct fleet_group *group)
{
	return &table->matrix.columns.items[group->column];
}

static inline double group_weight(const struct fleet_table *table, const struct fleet_group *group,
                                  u32 row)
{
	return column_cell(group_column(table, group), row).weight;
}

/* In a mean over groups. A short capture counts less, and a long one cannot outweigh the rest. */
static inline double group_importance(const struct fleet_table *table,
                                      const struct fleet_group *group)
{
	return MIN(group->samples, table->usual_samples);
}

/* Its total then tells which captures have symbols, and not what ran. */
static inline bool is_unevenly_named(const struct fleet_table *table, u32 frame)
{
	return table->unevenly_named[frame];
}

static inline const char *row_name(const struct fleet_table *table, u32 row)
{
	return frame_name(&table->matrix.common, table->matrix.rows.items[row].frame);
}

/* Those that are not empty, the widest first. */
id_vec widest_rows(const struct fleet_table *table, const id_vec *among, size_t most);

struct weighted_value {
	double value, weight;
};

typedef VEC(struct weighted_value) weighted_value_vec;

/* Sorts the values, of which there must be one at least. */
double weighted_median(weighted_value_vec *values);
