/* Moves the workers' stacks, totals and samples into the profile. */
#pragma once

#include "ingest/location_index.h"

/* `locations` are those of name_addresses(). */
void merge_counters(struct counted_stacks *counted, const struct location_index *index,
                    const u32 *locations, struct pool *pool, struct profile *profile);
