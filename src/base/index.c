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

void index_grow_and_insert(struct index *index, struct index_slot slot)
{
	struct index old = *index;

	if (old.mask > UINT32_MAX / 2)
		out_of_memory();
	index->mask = old.slots ? 2 * old.mask + 1 : 31;
	index->slots = NEW_ARRAY(struct index_slot, (size_t)index->mask + 1);
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].id_plus_one)
			place(index, old.slots[i]);
	free(old.slots);
	place(index, slot);
	index->count++;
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
