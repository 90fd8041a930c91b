/*
 * Narrows the search for a key among sorted items to a few, by its leading bits. A binary search of
 * a large table would miss the cache at most of its steps. All zeros serves for no items.
 */
#pragma once

#include "base/sort.h"

struct buckets {
	u64 first_key;
	unsigned shift;
	u32 last;
	u32 *starts; /* the items of bucket N are from starts[N] up to starts[N + 1] */
};

struct buckets buckets_of(const keyed_vec *sorted);
void buckets_release(struct buckets *buckets);

static inline size_t bucket_of(const struct buckets *buckets, u64 key)
{
	return MIN((MAX(key, buckets->first_key) - buckets->first_key) >> buckets->shift,
	           buckets->last);
}

/* How many of the items have a key of at most `key`. */
static inline size_t buckets_count_up_to(const struct buckets *buckets, const keyed_vec *sorted,
                                         u64 key)
{
	if (!sorted->items || !buckets->starts)
		return 0;
	const u32 *start = &buckets->starts[bucket_of(buckets, key)];

	return *start + keyed_count_up_to(sorted->items + *start, start[1] - *start, key);
}
