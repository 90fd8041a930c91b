#include "base/buckets.h"

/* The first and last bucket take this part of the items, lest a stray key stretch all buckets. */
#define OUTLIERS 128

struct buckets buckets_of(const keyed_vec *sorted)
{
	size_t count = sorted->count;

	if (!count)
		return (struct buckets){0};
	struct buckets buckets = {sorted->items[count / OUTLIERS].key};
	u64 span = sorted->items[count - 1 - count / OUTLIERS].key - buckets.first_key;

	while (span >> buckets.shift > count)
		buckets.shift++;
	buckets.last = (u32)(span >> buckets.shift);
	buckets.starts = NEW_ARRAY(u32, (size_t)buckets.last + 2);
	vec_each(item, sorted)
		buckets.starts[bucket_of(&buckets, item->key) + 1]++;
	for (size_t i = 0; i <= buckets.last; i++)
		buckets.starts[i + 1] += buckets.starts[i];
	return buckets;
}

void buckets_release(struct buckets *buckets)
{
	free(buckets->starts);
	*buckets = (struct buckets){0};
}
