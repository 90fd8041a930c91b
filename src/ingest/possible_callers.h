/*
 * On arm64 a chain lacks the caller of a leaf that has not saved its link register, and only the
 * leaf's unwind rules tell whether it has. A profile that is to be stored leaves that open.
 */
#pragma once

#include "ingest/address_table.h"
#include "model/profile.h"

/* Moves frames with FRAME_POSSIBLE out of the stacks. `locations` has that of each address. */
void set_aside_possible_callers(const struct address_table *addresses, const u32 *locations,
                                struct profile *profile);
/* Puts back those that the files confirm. `bindings` has one for each mapping, or null. */
void settle_possible_callers(const struct binding *const *bindings, struct profile *profile);
