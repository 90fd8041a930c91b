/* Lines up the two sides of a comparison. */
#pragma once

#include "analysis/comparison.h"

/* Sets the scale and its variance from the measured differences, and the scaling that was used. */
bool find_scale(struct comparison *comparison, const struct row_table *table, struct error *error);
