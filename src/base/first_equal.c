#include "base/first_equal.h"

#include "base/index.h"

/* Each shard reads all the fingerprints to find its own, so more would gain little. */
#define MOST_SHARDS 16
#define FEWEST_PER_SHARD 4096
#define BLOCK_SIZE 512

struct search {
	const u64 *fingerprints;
	size_t count, shard_count;
	id_vec firsts[MOST_SHARDS]; /* apart, or the threads would write to the same cache lines */
};

/* By the upper half, since the index goes by the lower. */
static size_t shard_of(const struct search *search, u64 fingerprint)
{
	return (size_t)((fingerprint >> 32) * search->shard_count >> 32);
}

static u32 find_or_add(struct index *index, const u64 *fingerprints, u32 place)
{
	struct probe probe = index_probe(index, fingerprints[place]);

	for (u32 id; index_next(index, &probe, &id);)
		if (fingerprints[id] == fingerprints[place])
			return id;
	index_insert(index, &probe, place);
	return place;
}

static void search_shard(void *context, size_t shard)
{
	struct search *search = context;
	const u64 *fingerprints = search->fingerprints;
	SCOPED(index) struct index index = {0};
	id_vec firsts = {0};

	vec_reserve(&firsts, search->count / search->shard_count + FEWEST_PER_SHARD);
	index_reserve(&index, search->count / search->shard_count / 2);
	for (size_t start = 0; start < search->count; start += BLOCK_SIZE) {
		size_t end = MIN(start + BLOCK_SIZE, search->count), own_count = 0;
		u32 own[BLOCK_SIZE];

		for (size_t place = start; place < end; place++) {
			own[own_count] = (u32)place;
			own_count += shard_of(search, fingerprints[place]) == shard;
		}
		for (size_t i = 0; i < own_count; i++)
			index_prefetch(&index, fingerprints[own[i]]);
		for (size_t i = 0; i < own_count; i++)
			vec_push(&firsts, find_or_add(&index, fingerprints, own[i]));
	}
	search->firsts[shard] = firsts;
}

u32 *find_first_equals(const u64 *fingerprints, size_t count, struct pool *pool)
{
	size_t most = MIN(pool_size(pool), MOST_SHARDS);
	struct search search = {fingerprints, count, MIN(most, count / FEWEST_PER_SHARD + 1)};
	size_t taken[MOST_SHARDS] = {0};

	pool_for_each(pool, search.shard_count, search_shard, &search);
	u32 *firsts = alloc_resize(NULL, count, sizeof(u32));

	for (size_t place = 0; place < count; place++) {
		size_t shard = shard_of(&search, fingerprints[place]);

		firsts[place] = search.firsts[shard].items[taken[shard]++];
	}
	for (size_t shard = 0; shard < search.shard_count; shard++)
		vec_free(&search.firsts[shard]);
	return firsts;
}
