/* The shifts that explain a fleet's others, and among them those where cost only moved. */
#pragma once

#include "analysis/fleet_shifts.h"

struct fleet_cause {
	struct shift shift;
	id_vec path;     /* frames, from the root to its own */
	u32 counterpart; /* the frame that moved cost came from or went to; else NO_ID */
};

typedef VEC(struct fleet_cause) fleet_cause_vec;

/* Sorts the shifts. */
fleet_cause_vec find_fleet_causes(const struct fleet_table *table, shift_vec *shifts);
void fleet_causes_release(fleet_cause_vec *causes);
