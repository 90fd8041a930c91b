/* Every row's mean share on the two sides of one shift. */
#pragma once

#include "analysis/fleet_shifts.h"

enum direction { TO_CALLERS, TO_CALLEES };

struct contrast {
	const struct fleet_table *table;
	const struct shift *shift;
	u32 frame;
	double sign; /* of the shift */
	bool has_waits;
	double *shares[SIDES];
	id_vec calls; /* the rows of those that changed either way, in the order of their names */
};

struct contrast contrast_of(const struct fleet_table *table, const struct shift *shift);
void contrast_release(struct contrast *contrast);

static inline const struct row *row_of(const struct contrast *contrast, u32 row)
{
	return &contrast->table->matrix.rows.items[row];
}

/* Positive if it went the way of the shift. */
static inline double change_of(const struct contrast *contrast, u32 row)
{
	return contrast->sign * (contrast->shares[AFTER][row] - contrast->shares[BEFORE][row]);
}

static inline u32 self_row(const struct contrast *contrast, u32 frame)
{
	return contrast->table->matrix.self_rows.items[frame];
}

static inline u32 total_row(const struct contrast *contrast, u32 frame)
{
	return contrast->table->matrix.total_rows.items[frame];
}
