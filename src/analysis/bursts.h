/* Finds the intervals of a timeline that have an unusual rate or mix of functions. */
#pragma once

#include "analysis/timeline.h"

/* Adds to its episodes. The time of the stalls that it already has is left out. */
void find_bursts(struct timeline *timeline);
