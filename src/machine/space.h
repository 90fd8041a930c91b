/*
 * An address space at one moment. It never changes, so workers can use it while the reader moves
 * on: a new mapping makes a new space that lies over the old one. Now and then the pile is
 * flattened into a sorted array. Null is the empty space. One thread does all the counting.
 */
#pragma once

#include "machine/module.h"

struct mapping {
	u64 start, end;
	u64 bias;                    /* an address plus this is the offset into the module */
	const struct module *module; /* null for memory that holds no code */
};

struct space {
	u64 serial; /* unique in a capture, and never 0 */
	u32 references;
	u32 layers;     /* single mappings above the flat array, this one included */
	u32 flat_count; /* of that array */
	struct space *below;
	struct mapping mappings[]; /* one if `layers`, else the flat array */
};

/* Takes over the caller's reference to `space`. */
struct space *space_add(struct space *space, struct mapping mapping, u64 serial);

static inline struct space *space_hold(struct space *space)
{
	if (space)
		space->references++;
	return space;
}

static inline u64 space_serial(const struct space *space)
{
	return space ? space->serial : 0;
}

void space_drop(struct space *space);

/* The widest range around the address that has one meaning; a gap has no module. */
struct mapping space_find(const struct space *space, u64 address);
