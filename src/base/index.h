/*
 * The one hash table: it maps hashes to ids, and the caller keeps the keys in an array under
 * those ids. All zeros is an empty index. No single id is ever removed.
 *
 *	struct probe probe = index_probe(&index, hash);
 *	for (u32 id; index_next(&index, &probe, &id);)
 *		if (keys[id] == key)
 *			return id;
 *	index_insert(&index, &probe, new_id);
 */
#pragma once

#include "base/vec.h"

struct index_slot {
	u32 hash;
	u32 id_plus_one;
};

struct index {
	struct index_slot *slots;
	u32 mask, count;
};

struct probe {
	u32 hash, position;
};

static inline u64 hash_pair(u64 a, u64 b)
{
	u64 mixed = (a ^ (b * 0x9e3779b97f4a7c15)) * 0xd6e8feb86659fd93;

	return (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93 >> 32;
}

u64 hash_bytes(struct bytes bytes);

/* A hash of a series of words that keeps all 64 bits, and so can stand for the series. */
static inline u64 extend_fingerprint(u64 fingerprint, u64 word)
{
#ifdef __SIZEOF_INT128__
	__uint128_t product = (__uint128_t)(fingerprint ^ word) * 0xd6e8feb86659fd93;

	/* Without the sum, all zeros and all ones would stay as they are. */
	return ((u64)product ^ (u64)(product >> 64)) + 0x9e3779b97f4a7c15;
#else
	fingerprint = (fingerprint ^ word) * 0xd6e8feb86659fd93;
	return (fingerprint ^ fingerprint >> 32) * 0x9e3779b97f4a7c15 + 1;
#endif
}

static inline u64 start_fingerprint(u64 word)
{
	return extend_fingerprint(extend_fingerprint(0xbf58476d1ce4e5b9, word), 0);
}

static inline struct probe index_probe(const struct index *index, u64 hash)
{
	return (struct probe){(u32)hash, (u32)hash & index->mask};
}

static inline void index_prefetch(const struct index *index, u64 hash)
{
	if (index->slots)
		prefetch(&index->slots[(u32)hash & index->mask]);
}

/* Yields the next id that was stored with this hash. */
static inline bool index_next(const struct index *index, struct probe *probe, u32 *id)
{
	while (index->slots && index->slots[probe->position].id_plus_one) {
		struct index_slot slot = index->slots[probe->position];

		probe->position = (probe->position + 1) & index->mask;
		if (slot.hash == probe->hash) {
			*id = slot.id_plus_one - 1;
			return true;
		}
	}
	return false;
}

/* The first id stored with this hash, or NO_ID: a good guess at what to fetch ahead of a search. */
static inline u32 index_guess(const struct index *index, u64 hash)
{
	struct probe probe = index_probe(index, hash);
	u32 id;

	return index_next(index, &probe, &id) ? id : NO_ID;
}

static inline u32 index_capacity(u32 mask)
{
	return mask / 8 * 5;
}

/* Makes room for so many more. A probe that was under way is then void. */
void index_reserve(struct index *index, size_t extra);
void index_grow_and_insert(struct index *index, struct index_slot slot);

/* Only after index_next() has returned false for this probe. */
static inline void index_insert(struct index *index, const struct probe *probe, size_t id)
{
	struct index_slot slot = {probe->hash, (u32)id + 1};

	if (!index->slots || index->count >= index_capacity(index->mask)) {
		index_grow_and_insert(index, slot);
		return;
	}
	index->slots[probe->position] = slot;
	index->count++;
}

/* For a key that is known to be new. */
static inline void index_add(struct index *index, u64 hash, size_t id)
{
	struct probe probe = index_probe(index, hash);

	while (index->slots && index->slots[probe.position].id_plus_one)
		probe.position = (probe.position + 1) & index->mask;
	index_insert(index, &probe, id);
}

/* Empties it, and keeps its room. */
void index_clear(struct index *index);
void index_release(struct index *index);

/* Numbers distinct integer keys in order of arrival. */
struct numbering {
	struct index index;
	u64_vec keys;
};

/* NO_ID if the key was never added. */
static inline u32 numbering_find(const struct numbering *numbering, u64 key)
{
	struct probe probe = index_probe(&numbering->index, hash_pair(key, 0));

	for (u32 id; index_next(&numbering->index, &probe, &id);)
		// NOLINTNEXTLINE(*.NullDereference): the index holds only ids that have a key.
		if (numbering->keys.items[id] == key)
			return id;
	return NO_ID;
}

static inline void numbering_prefetch(const struct numbering *numbering, u64 key)
{
	index_prefetch(&numbering->index, hash_pair(key, 0));
}

static inline u32 numbering_add(struct numbering *numbering, u64 key)
{
	struct probe probe = index_probe(&numbering->index, hash_pair(key, 0));

	for (u32 id; index_next(&numbering->index, &probe, &id);)
		// NOLINTNEXTLINE(*.NullDereference): the index holds only ids that have a key.
		if (numbering->keys.items[id] == key)
			return id;
	index_insert(&numbering->index, &probe, numbering->keys.count);
	vec_push(&numbering->keys, key);
	return (u32)numbering->keys.count - 1;
}

void numbering_release(struct numbering *numbering);

static inline u64 pack_pair(u32 high, u32 low)
{
	return (u64)high << 32 | low;
}
