/*
 * A POWER kernel cannot tell whether an interrupted function has saved its return address. After
 * the pc it records both the link register and the slot where that would be saved. Usually one of
 * the two is no caller, and a slot that was not written may hold anything.
 */
#pragma once

#include "unwind/unwinder.h"

/*
 * Copies a chain without such entries, in the host's byte order. `kept` has room for all of it.
 * Returns the number of entries copied.
 */
size_t drop_stray_entries(struct unwinder *unwinder, const struct sample_context *context,
                          struct bytes chain, u64 *kept);
