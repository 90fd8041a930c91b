#include "analysis/fleet_contrast.h"

#include <math.h>

#include "analysis/self_weight.h"

/* Calls that carry less of a change than this are not followed. */
#define NEGLIGIBLE_PART 0.02

static int compare_calls(const void *left, const void *right, void *context)
{
	const struct matrix *matrix = context;
	const struct row *a = &matrix->rows.items[*(const u32 *)left];
	const struct row *b = &matrix->rows.items[*(const u32 *)right];
	int order = compare_frames(&matrix->common, a->caller, b->caller);

	return order ? order : compare_frames(&matrix->common, a->frame, b->frame);
}

static void average_side(struct contrast *contrast, int side)
{
	const struct fleet_table *table = contrast->table;
	double *shares = NEW_ARRAY(double, table->matrix.rows.count), samples = 0;

	vec_each(group, &table->groups) {
		if (side_of_shift(contrast->shift, group->step, group->host) != side)
			continue;
		samples += group->samples;
		vec_each(cell, &group_column(table, group)->cells)
			shares[cell->row] += cell->weight * group->scale * group->samples;
	}
	for (size_t row = 0; row < table->matrix.rows.count; row++)
		shares[row] /= samples;
	contrast->shares[side] = shares;
}

struct contrast contrast_of(const struct fleet_table *table, const struct shift *shift)
{
	struct contrast contrast = {table, shift, table->matrix.rows.items[shift->row].frame,
	                            copysign(1, shift->after - shift->before),
	                            view_has_waits(&table->matrix.common)};
	double least = NEGLIGIBLE_PART * fabs(shift->after - shift->before);

	for (int side = 0; side < SIDES; side++)
		average_side(&contrast, side);
	for (u32 row = 0; row < table->matrix.rows.count; row++)
		if (row_of(&contrast, row)->kind == ROW_CALL &&
		    fabs(change_of(&contrast, row)) > least)
			vec_push(&contrast.calls, row);
	if (contrast.calls.count)
		qsort_r(contrast.calls.items, contrast.calls.count, sizeof(u32), compare_calls,
		        (void *)&table->matrix);
	return contrast;
}

void contrast_release(struct contrast *contrast)
{
	free(contrast->shares[BEFORE]);
	free(contrast->shares[AFTER]);
	vec_free(&contrast->calls);
}
