/*
 * One worker's stacks and totals. They are found by a 64-bit hash of their whole path, so one that
 * was seen before costs one search rather than one for each frame. Among a million, the chance that
 * any two are confused is one in 30 million.
 */
#pragma once

#include "model/profile.h"

struct counted_total {
	u64 fingerprint; /* of its context and stack */
	struct total total;
};

struct stack_table {
	VEC(struct stack) stacks; /* whose locations are the locator's addresses */
	u64_vec fingerprints;     /* of the same stacks */
	struct index callers; /* only those that others hang under; a leaf is found by its total */
	VEC(struct counted_total) totals;
	struct index total_index;
};

/* The callers of a leaf, root first. */
struct call_path {
	u32 root; /* a struct stack_root */
	u32 depth;
	const u32 *locations;
	const u64 *fingerprints; /* of the root, and then of the path down to each location */
};

void stack_table_init(struct stack_table *table);
/* Frees what only searches need. */
void stack_table_finish(struct stack_table *table);
void stack_table_release(struct stack_table *table);

/* The stack of the path, which is added if it is new. */
u32 stack_table_add_path(struct stack_table *table, const struct call_path *path);
/* For a total that is new. With a `leaf` of NO_ID, its stack is that of the callers. */
u32 stack_table_add_total(struct stack_table *table, u64 fingerprint, u32 context, u32 callers,
                          u32 leaf);

/* NO_ID if there is none. */
static inline u32 stack_table_find_total(const struct stack_table *table, u64 fingerprint)
{
	struct probe probe = index_probe(&table->total_index, fingerprint);

	for (u32 id; index_next(&table->total_index, &probe, &id);)
		if (table->totals.items[id].fingerprint == fingerprint)
			return id;
	return NO_ID;
}
