/* One worker's count of stacks. Its ids depend on scheduling and must never order any output. */
#pragma once

#include "ingest/chain_cache.h"
#include "ingest/locator.h"
#include "profile/profile.h"

#define RECENT_STACKS 16
#define RECENT_DEPTH 256

/* What a stack hangs under. */
struct origin {
	u32 group;
	u16 recorded_depth; /* if the end is WALK_AT_LIMIT and the capture does not state the limit;
	                       else 0 */
	u8 end;
	bool guessed;
};

/* A sample with its followers, and all that they need from the machine as it was at the time. */
struct sample_job {
	const u8 *record;
	const struct event *event;
	const struct space *user, *kernel;
	const u8 *deferred_chain; /* the user frames that a later record gave, or null */
	u64 weight;
	u32 group;
	u32 count, bytes;
	u32 deferred_bytes;
};

/* The last stack of a thread, root first. The next one is likely to start the same way. */
struct recent_stack {
	u64 user_serial, kernel_serial;
	u64 origin;
	u32 depth;
	u32 doubted; /* so many frames lie behind an unmapped address */
	u64 addresses[RECENT_DEPTH];
	u8 flags[RECENT_DEPTH];
	/* These follow once the locator has answered. */
	u32 locations[RECENT_DEPTH];
	u64 fingerprints[RECENT_DEPTH]; /* of the path from the origin down to each frame */
};

struct stack_counter {
	const struct profile_options *options;
	struct walker *walker;
	struct locator locator;
	struct tree tree; /* the root's children are origins, and all below them locations */
	/*
	 * Nodes are found by a 64-bit hash of their whole path, so a stack that was seen before
	 * costs one search rather than one for each frame. Among a million paths, the chance that
	 * any two are confused is one in 30 million.
	 */
	struct numbering fingerprints;
	struct numbering origins;
	u32 deepest_recorded;
	bool saw_rewrite; /* a sample was no longer the one that the reader had checked */
	struct chain_cache chains;
	struct recent_stack recent[RECENT_STACKS];
	struct staged *staged;
	id_vec staged_locations; /* of the stacks that are being counted together */
	u64_vec path;            /* the fingerprints of a stack that is new */
};

struct stack_counter *stack_counter_create(const struct capture *capture,
                                           struct preloader *preloader,
                                           const struct profile_options *options);
/* Frees all but the tree, its origins and its locations, to make room for the profile. */
void stack_counter_finish(struct stack_counter *counter);
/* Only after tally_finish(). */
void stack_counter_destroy(struct stack_counter *counter);
/* Adds to `moments`, with this tally's nodes, if the options keep them. */
void stack_counter_count(struct stack_counter *counter, const struct sample_job *jobs, size_t count,
                         const struct module *kernel_image, moment_vec *moments);
struct origin stack_counter_origin(const struct stack_counter *counter, u32 item);
