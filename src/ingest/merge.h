/* Moves the workers' stacks, totals and samples into the profile. */
#pragma once

#include "ingest/location_index.h"

/*
 * `locations` are those of name_addresses(). A stack that several workers have counted stays in the
 * profile several times: a view merges stacks in any case.
 */
void merge_counters(struct counted_stacks *counted, const struct location_index *index,
                    const u32 *locations, struct profile *profile);
