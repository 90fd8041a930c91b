/*
 * A stable sort for structs that start with their u64 key and come in long sorted runs, as records
 * do from each CPU. Only where two runs overlap does anything move. Inline, so that the size of an
 * item is a constant.
 */
#pragma once

#include "base/vec.h"

#define vec_merge_runs(v) merge_runs((u8 *)(v)->items, (v)->count, sizeof(*(v)->items))

static ALWAYS_INLINE u64 leading_key(const u8 *item)
{
	u64 key;

	memcpy(&key, item, sizeof(key));
	return key;
}

static ALWAYS_INLINE void merge_neighbours(const u8 *start, u8 *middle, const u8 *end, size_t size,
                                           u8 *spare)
{
	const u8 *right = middle;
	u8 *out = middle;

	while (out > start && leading_key(out - size) > leading_key(right))
		out -= size;
	size_t overlap = (size_t)(middle - out);
	const u8 *left = memcpy(spare, out, overlap), *left_end = left + overlap;

	for (; left < left_end && right < end; out += size) {
		bool takes_right = leading_key(right) < leading_key(left);

		memcpy(out, takes_right ? right : left, size);
		right += takes_right ? size : 0;
		left += takes_right ? 0 : size;
	}
	memcpy(out, left, (size_t)(left_end - left));
}

static ALWAYS_INLINE void merge_runs(u8 *items, size_t count, size_t size)
{
	SCOPED(vec) VEC(u8 *) ends = {0};

	for (size_t i = 1; i <= count; i++)
		if (i == count ||
		    leading_key(items + i * size) < leading_key(items + (i - 1) * size))
			vec_push(&ends, items + i * size);
	if (ends.count < 2)
		return;
	/* Only the part that is used takes memory. Growing it would leave holes. */
	SCOPED(memory) u8 *spare = alloc_resize(NULL, count, size);

	for (; ends.count > 1; ends.count = (ends.count + 1) / 2) {
		for (size_t run = 0; run < ends.count; run += 2) {
			u8 *end = ends.items[MIN(run + 1, ends.count - 1)];

			if (run + 1 < ends.count)
				merge_neighbours(run ? ends.items[run / 2 - 1] : items,
				                 ends.items[run], end, size, spare);
			ends.items[run / 2] = end;
		}
	}
}
