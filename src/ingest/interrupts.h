/*
 * A kernel chain does not mark where an interrupt struck. That address is exact, and looking it up
 * at minus one charges the function before if it is the first of its own. The same holds
 * for a signal trampoline in a user chain.
 */
#pragma once

#include "ingest/location_index.h"

/* Makes such locations exact. Call it after location_index_check_files(). */
void correct_interrupted_frames(struct location_index *index, const struct counted_stacks *counted);
/* Likewise for an index whose addresses are numbered as the profile's locations are. */
void correct_interrupted_locations(struct location_index *index, const struct profile *profile);
