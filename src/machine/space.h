/*
 * An address space at one moment. It never changes, so workers can use it while the reader moves
 * on: a new mapping makes a new space that lies over the old one. Now and then these layers are
 * merged into a tree. Null is the empty space. Only one thread changes reference counts.
 */
#pragma once

#include "machine/mapping_tree.h"

/* In the space of guests, the address of the frame that all their samples are under. */
#define GUEST_MARKER_ADDRESS 0

struct space {
	u64 serial; /* unique in a capture, and never 0 */
	u32 references;
	u32 layers;                /* single mappings above the tree, this one included */
	struct space *below;       /* if `layers` */
	struct mapping mapping;    /* likewise */
	struct mapping_tree *tree; /* otherwise */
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

/* Copies spaces for another module table. What the originals share, the copies share too. */
struct space_copier {
	struct mapping_tree_copier trees;
	struct numbering originals;
	VEC(struct space *) copies; /* by their number in `originals` */
};

/* The caller keeps each copy for as long as it uses the copier. */
struct space *space_copy(struct space_copier *copier, const struct space *space);
void space_copier_release(struct space_copier *copier);
