/* Finds the duplicates among many fingerprints, on all threads. */
#pragma once

#include "base/pool.h"

/* For each, the place of the first that is equal to it, which may be its own. To be freed. */
u32 *find_first_equals(const u64 *fingerprints, size_t count, struct pool *pool);
