/* Code addresses, as offsets that are the same for every process that maps their module. */
#pragma once

#include "base/index.h"
#include "unwind/walk.h"

struct code_address {
	u64 offset;  /* the address itself if there is no module */
	u32 module;  /* its index, or NO_ID */
	u32 version; /* which function of a jitdump was there, plus one */
	u8 flags;

	/* What has been learnt of it, and is no part of its identity. */
	bool is_in_tree;    /* so it needs frames */
	bool is_credible;   /* some stack reached it without passing through an unmapped address */
	u32 representative; /* one with the same frames; NO_ID until chosen */
};

/* All zeros is an empty table. */
struct address_table {
	VEC(struct code_address) locations;
	struct index index;
};

static inline u32 address_hash(u32 module, u64 offset, u32 version, u8 flags)
{
	return (u32)hash_pair(offset, pack_pair(version << FRAME_FLAG_BITS | flags, module));
}

/* Nothing is known of a new one. */
static ALWAYS_INLINE u32 address_table_add(struct address_table *table, u32 module, u64 offset,
                                           u32 version, u8 flags)
{
	struct probe probe =
		index_probe(&table->index, address_hash(module, offset, version, flags));

	for (u32 id; index_next(&table->index, &probe, &id);) {
		const struct code_address *known = &table->locations.items[id];

		if (known->offset == offset && known->module == module &&
		    known->version == version && known->flags == flags)
			return id;
	}
	index_insert(&table->index, &probe, table->locations.count);
	vec_push(&table->locations,
	         (struct code_address){offset, module, version, flags, .representative = NO_ID});
	return (u32)table->locations.count - 1;
}

static inline void address_table_release(struct address_table *table)
{
	vec_free(&table->locations);
	index_release(&table->index);
}

/* A return address follows it, and nothing suggests that it is junk. */
static inline bool is_credible_call(const struct code_address *location)
{
	return (location->flags & (FRAME_IS_CALLER | FRAME_DOUBTFUL)) == FRAME_IS_CALLER &&
	       location->is_credible;
}

static inline bool is_beyond_kernel(const struct module *module,
                                    const struct code_address *location)
{
	return module->kind == MODULE_KERNEL && module->size &&
	       location->offset - module->start >= module->size;
}
