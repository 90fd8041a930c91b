#include "base/index.h"

u64 hash_bytes(struct bytes bytes)
{
	u64 hash = bytes.size;

	for (size_t at = 0; at < bytes.size; at += 8) {
		u64 word = 0;

		if (bytes.size - at >= 8)
			memcpy(&word, bytes.data + at, 8);
		else
			memcpy(&word, bytes.data + at, bytes.size - at);
		hash = (hash ^ word) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 29;
	}
	return hash_pair(hash, 0);
}

static void place(struct index *index, struct index_slot slot)
{
	u32 position = slot.hash & index->mask;

	while (index->slots[position].id_plus_one)
		position = (position + 1) & index->mask;
	index->slots[position] = slot;
}

static void resize(struct index *index, u32 mask)
{
	struct index old = *index;
	size_t filled = 0;

	index->mask = mask;
	index->slots = NEW_ARRAY(struct index_slot, (size_t)mask + 1);
	/* Which slots are empty cannot be predicted, so they are dropped without a branch. */
	for (size_t i = 0; old.slots && i <= old.mask; i++) {
		struct index_slot slot = old.slots[i];

		old.slots[filled] = slot;
		filled += slot.id_plus_one != 0;
	}
	for (size_t i = 0; i < filled; i++)
		place(index, old.slots[i]);
	free(old.slots);
}

void index_reserve(struct index *index, size_t extra)
{
	u32 mask = MAX(index->mask, 31);

	for (; index->count + extra > index_capacity(mask); mask = 2 * mask + 1)
		if (mask > UINT32_MAX / 2)
			out_of_memory();
	if (mask != index->mask)
		resize(index, mask);
}

void index_grow_and_insert(struct index *index, struct index_slot slot)
{
	index_reserve(index, 1);
	place(index, slot);
	index->count++;
}

void index_clear(struct index *index)
{
	if (index->slots)
		memset(index->slots, 0, ((size_t)index->mask + 1) * sizeof(*index->slots));
	index->count = 0;
}

void index_release(struct index *index)
{
	free(index->slots);
	*index = (struct index){0};
}

void numbering_release(struct numbering *numbering)
{
	index_release(&numbering->index);
	vec_free(&numbering->keys);
}
