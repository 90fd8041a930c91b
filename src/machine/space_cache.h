/* Recent answers of space_find(), for one thread. All zeros is an empty cache. */
#pragma once

#include "machine/space.h"

#define SPACE_CACHE_SLOTS 1024
#define SPACE_CACHE_GRAIN_BITS 18

struct space_cache {
	struct {
		u64 serial;
		struct mapping mapping;
	} slots[SPACE_CACHE_SLOTS];
};

/* Valid until the next call. */
static inline const struct mapping *space_cache_find(struct space_cache *cache,
                                                     const struct space *space, u64 address)
{
	u64 serial = space_serial(space);
	size_t place =
		((address >> SPACE_CACHE_GRAIN_BITS) + serial * 0x9e3779b1) % SPACE_CACHE_SLOTS;
	struct mapping *mapping = &cache->slots[place].mapping;

	if (cache->slots[place].serial != serial || address < mapping->start ||
	    address >= mapping->end) {
		cache->slots[place].serial = serial;
		*mapping = space_find(space, address);
	}
	return mapping;
}
