/* Sorting and searching by a 64-bit key, for tables where qsort would dominate the run. */
#pragma once

#include "base/vec.h"

struct keyed {
	u64 key;
	u64 value;
};

typedef VEC(struct keyed) keyed_vec;

/* Stable. */
void keyed_sort(struct keyed *items, size_t count);

/* How many of the sorted items have a key of at most `key`. It has no branch to mispredict. */
static inline size_t keyed_count_up_to(const struct keyed *items, size_t count, u64 key)
{
	size_t low = 0;

	for (; count > 1; count -= count / 2)
		low += items[low + count / 2 - 1].key <= key ? count / 2 : 0;
	return low + (count && items[low].key <= key);
}
