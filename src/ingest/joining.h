/* Completes the stacks that were cut, from what all workers saw in the samples of their threads. */
#pragma once

#include "ingest/location_index.h"

/*
 * The counters' stacks and totals must be in the profile already. `locations` has the profile's id
 * of each address of the index.
 */
void join_cut_stacks(const struct counted_stacks *counted, const struct location_index *index,
                     const u32 *locations, struct profile *profile);
