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

/* How many of the sorted items have a key of at most `key`. */
static inline size_t keyed_count_up_to(const struct keyed *items, size_t count, u64 key)
{
	size_t low = 0;

	while (count) {
		size_t half = count / 2;

		if (items[low + half].key <= key) {
			low += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return low;
}
