/* Tells which of a fleet's causes are cost that only moved. */
#pragma once

#include "analysis/fleet_causes.h"

/* Marks those as moved, and removes the causes that are the other end of a move. */
void set_moves_apart(const struct fleet_table *table, fleet_cause_vec *causes);
