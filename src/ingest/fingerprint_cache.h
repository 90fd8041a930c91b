/* Ids by 64-bit fingerprint, direct-mapped. All zeros is an empty cache. */
#pragma once

#include "base/index.h"

#define FINGERPRINT_CACHE_FEWEST_SLOTS 1024
#define FINGERPRINT_CACHE_MOST_SLOTS (64 * KIB)

struct fingerprint_cache {
	struct cached_id {
		u64 fingerprint;
		u32 id_plus_one; /* 0 in an empty slot */
	} * slots;
	size_t size, stored;
};

static inline struct cached_id *fingerprint_cache_slot(const struct fingerprint_cache *cache,
                                                       u64 fingerprint)
{
	return &cache->slots[fingerprint & (cache->size - 1)];
}

/* Before any use, and now and then after. It grows with use, so that small captures stay cheap. */
static inline void fingerprint_cache_prepare(struct fingerprint_cache *cache)
{
	struct fingerprint_cache old = *cache;

	if (old.size && (old.stored < old.size || old.size >= FINGERPRINT_CACHE_MOST_SLOTS))
		return;
	cache->size = old.size ? 2 * old.size : FINGERPRINT_CACHE_FEWEST_SLOTS;
	cache->slots = NEW_ARRAY(struct cached_id, cache->size);
	for (size_t i = 0; i < old.size; i++)
		if (old.slots[i].id_plus_one)
			*fingerprint_cache_slot(cache, old.slots[i].fingerprint) = old.slots[i];
	free(old.slots);
}

static inline void fingerprint_cache_prefetch(const struct fingerprint_cache *cache,
                                              u64 fingerprint)
{
	prefetch(fingerprint_cache_slot(cache, fingerprint));
}

/* NO_ID if it is not there. */
static inline u32 fingerprint_cache_find(const struct fingerprint_cache *cache, u64 fingerprint)
{
	const struct cached_id *slot = fingerprint_cache_slot(cache, fingerprint);

	return slot->fingerprint == fingerprint ? slot->id_plus_one - 1 : NO_ID;
}

static inline void fingerprint_cache_store(struct fingerprint_cache *cache, u64 fingerprint, u32 id)
{
	*fingerprint_cache_slot(cache, fingerprint) = (struct cached_id){fingerprint, id + 1};
	cache->stored++;
}

static inline void fingerprint_cache_release(struct fingerprint_cache *cache)
{
	free(cache->slots);
	*cache = (struct fingerprint_cache){0};
}
