/*
 * The totals of recorded call chains, by fingerprint, so that one that was seen before costs no
 * work for each frame. It is direct-mapped. All zeros is an empty cache.
 */
#pragma once

#include "base/cursor.h"
#include "base/index.h"

#define CHAIN_CACHE_FEWEST_SLOTS 1024
#define CHAIN_CACHE_MOST_SLOTS (128 * KIB)

struct chain_cache {
	struct known_chain {
		u64 fingerprint;
		u32 total_plus_one; /* 0 in an empty slot */
	} * slots;
	size_t size, stored;
};

/* In two lanes, since each step waits for the one before. */
static inline u64 chain_fingerprint(u64 seed, struct bytes chain)
{
	u64 even = seed, odd = extend_fingerprint(~seed, chain.size);
	size_t at = 0;

	for (; at + 2 * sizeof(u64) <= chain.size; at += 2 * sizeof(u64)) {
		even = extend_fingerprint(even, load_u64(chain.data + at, false));
		odd = extend_fingerprint(odd, load_u64(chain.data + at + sizeof(u64), false));
	}
	if (at < chain.size)
		even = extend_fingerprint(even, load_u64(chain.data + at, false));
	return extend_fingerprint(extend_fingerprint(even, 0), odd);
}

static inline struct known_chain *chain_cache_slot(const struct chain_cache *cache, u64 fingerprint)
{
	return &cache->slots[fingerprint & (cache->size - 1)];
}

/* Before any use, and now and then after. It grows with use, so that small captures stay cheap. */
static inline void chain_cache_prepare(struct chain_cache *cache)
{
	struct chain_cache old = *cache;

	if (old.size && (old.stored < old.size / 2 || old.size >= CHAIN_CACHE_MOST_SLOTS))
		return;
	cache->size =
		old.size ? MIN(8 * old.size, CHAIN_CACHE_MOST_SLOTS) : CHAIN_CACHE_FEWEST_SLOTS;
	cache->slots = NEW_ARRAY(struct known_chain, cache->size);
	for (size_t i = 0; i < old.size; i++)
		if (old.slots[i].total_plus_one)
			*chain_cache_slot(cache, old.slots[i].fingerprint) = old.slots[i];
	free(old.slots);
}

static inline void chain_cache_store(struct chain_cache *cache, u64 fingerprint, u32 total)
{
	*chain_cache_slot(cache, fingerprint) = (struct known_chain){fingerprint, total + 1};
	cache->stored++;
}
