/*
 * Finds where a thread paused for far longer than it usually does. A pause is a wait, or in a
 * timeline without waits, the gap between two samples.
 */
#pragma once

#include "analysis/timeline.h"

/* Adds to its episodes. */
void find_stalls(struct timeline *timeline);
