/*
 * One worker's count of stacks, by address. It touches only integers; names come later, once for
 * each distinct location. Its ids depend on scheduling and must never order any output.
 */
#pragma once

#include "profile/tree.h"
#include "unwind/walk.h"

#define VERSION_BITS (32 - FRAME_FLAG_BITS)
#define RECENT_STACKS 16
#define RECENT_DEPTH 256

/* The same for every process that maps the module. */
struct location {
	u64 offset;                 /* the address itself if there is no module */
	u32 module;                 /* its index, or NO_ID */
	u32 version : VERSION_BITS; /* which function of a jitdump was there, plus one */
	u32 flags : FRAME_FLAG_BITS;
};

struct location_table {
	VEC(struct location) locations;
	struct index index;
};

/* What a stack hangs under. */
struct origin {
	u32 group;
	u16 recorded_depth; /* if the end is WALK_AT_LIMIT */
	u8 end;
	bool guessed;
};

/* A sample, and all that it needs from the machine as it was at the time. */
struct sample_job {
	const u8 *record;
	const struct event *event;
	const struct space *user, *kernel;
	const u8 *deferred; /* the record with its user chain, or null */
	u64 weight;
	u32 group;
	u32 node; /* set by the worker */
};

/* A frame, and the fingerprint of the path from the origin down to it. */
struct step {
	u64 fingerprint;
	struct location location;
};

/* The last stack of a thread, root first. The next one is likely to start the same way. */
struct recent_stack {
	u64 user_serial, kernel_serial;
	u64 origin;
	u32 depth;
	u64 addresses[RECENT_DEPTH];
	struct step steps[RECENT_DEPTH];
};

struct module_use {
	bool seen;
	const struct jit_code *timed_code;
};

typedef VEC(const struct module *) module_vec;

struct tally {
	const struct capture *capture;
	struct resolver *resolver;
	struct walker *walker;
	struct tree tree; /* the root's children are origins, and all below them locations */
	/*
	 * Nodes are found by a 64-bit hash of their whole path, so a stack that was seen before
	 * costs one search rather than one for each frame. Among a million paths, the chance that
	 * any two are confused is one in 30 million.
	 */
	struct numbering fingerprints;
	VEC(struct step) steps; /* of the stacks that are being counted together */
	struct location_table table;
	struct numbering origins;
	u32 deepest_recorded;
	VEC(struct module_use) modules;
	struct space_cache spaces;
	struct recent_stack recent[RECENT_STACKS];
};

u32 location_table_add(struct location_table *table, struct location location);
void location_table_release(struct location_table *table);

struct tally *tally_create(const struct capture *capture, struct resolver *resolver,
                           bool like_perf);
void tally_destroy(struct tally *tally);
/* Adds the modules that this worker meets for the first time to `discovered`. */
void tally_count(struct tally *tally, struct sample_job *jobs, size_t count,
                 const struct module *kernel_image, module_vec *discovered);
struct origin tally_origin(const struct tally *tally, u32 item);
