/* Every row of a fleet that changes at a step or on a host. One cause shows in many rows. */
#pragma once

#include "analysis/fleet.h"
#include "analysis/fleet_table.h"

struct shift {
	enum finding_kind kind;
	u32 row;
	const char *name;
	/* It compares the steps from `since` up to `at` with those up to `until`, or else... */
	u32 since, at, until;
	u32 host; /* ...the other hosts with this one at those steps, unless it is NO_ID */
	double before, after; /* shares, with the groups' scales */
	double squared_z;     /* that one group a side would give */
};

typedef VEC(struct shift) shift_vec;

/* Those of at least that share of the whole. */
shift_vec find_shifts(const struct fleet_table *table, double least_change);

/* BEFORE, AFTER, or SIDES if the shift says nothing of that place. */
int side_of_shift(const struct shift *shift, u32 step, u32 host);
/* On one host, or at one step. Noise can misplace a change by a step, or more in a long series. */
bool shifts_coincide(const struct shift *a, const struct shift *b);
