/* One worker's count of stacks. Its ids depend on scheduling and must never order any output. */
#pragma once

#include "ingest/chain_cache.h"
#include "ingest/known_frames.h"

#define RECENT_STACKS 16
#define RECENT_DEPTH 256

/* A run of samples, and all that it needs from the machine as it was at the time. */
struct sample_job {
	const u8 *record;
	const struct event *event;
	const struct space *user, *kernel;
	const u8 *deferred_chain; /* the user frames that a later record gave, or null */
	u64 weight;
	u32 context; /* NO_ID if its samples are not counted, and only tell who called whom */
	u32 count, bytes;
	u16 counted_event; /* a member of the group that `event` leads, or that itself */
	bool is_wait;
	/* An enum waker_kind. A waker is not counted: it ended the wait of the next job, after a
	 * time that is its weight. */
	u8 waker;
	bool tells_callers;
	u32 deferred_bytes;
	u32 life;    /* of its thread; 0 if its stacks are not to be joined */
	u32 divisor; /* of each sample's weight; 0 for none */
};

/* The last stack of a thread, root first. The next one is likely to start the same way. */
struct recent_stack {
	u64 user_serial, kernel_serial;
	u32 root; /* a struct stack_root */
	u32 depth;
	u32 doubted; /* so many frames lie behind an unmapped address */
	u64 addresses[RECENT_DEPTH];
	u8 flags[RECENT_DEPTH];
	/* These follow once the locator has answered. */
	u32 locations[RECENT_DEPTH];
	u64 fingerprints[RECENT_DEPTH]; /* of the path from the root down to each frame */
};

struct counted_total {
	u64 fingerprint; /* of its context and stack */
	struct total total;
};

/* A total whose context, once it is the profile's, gets a waker or becomes a part of a wait. */
struct woken_total {
	u32 total;
	u32 plain_total; /* the one without a waker, whose stack it has */
	u32 waker_total; /* an empty one, which has the waker's thread and stack */
	u8 waker;        /* an enum waker_kind */
	u8 part;         /* an enum wait_part */
};

/* The waker of the wait that is counted next. */
struct counted_waker {
	u64 blocked;
	u32 total;
	u8 kind;
};

/* A total whose stack ran out of its copy. */
struct cut_total {
	u64 outermost; /* a frame, as struct known_frames has them */
	u32 total;
};

/*
 * Stacks and totals are found by a 64-bit hash of their whole path, so one that was seen before
 * costs one search rather than one for each frame. Among a million, the chance that any two are
 * confused is one in 30 million.
 */
struct stack_counter {
	const struct profile *profile; /* which says whether slices or samples are kept */
	struct stack_builder *builder;
	struct locator locator;
	VEC(struct stack) stacks; /* whose locations are the locator's addresses */
	struct numbering stack_fingerprints;
	VEC(struct counted_total) totals;
	struct index total_index;
	struct slice_table slices;
	struct known_frames known;
	VEC(struct cut_total) cut_totals;
	VEC(struct woken_total) woken;
	struct numbering woken_fingerprints;
	struct counted_waker waker;
	bool wants_whole_waits, wants_wait_parts;
	bool wants_possible_callers;
	bool saw_rewrite;    /* a sample was no longer the one that the reader had checked */
	u32 *deepest_chains; /* by event */
	struct chain_cache chains;
	struct recent_stack recent[RECENT_STACKS];
	struct staged *staged;
	id_vec staged_locations; /* of the stacks that are being counted together */
	u64_vec path;            /* the fingerprints of a stack that is new */
};

struct stack_counter *stack_counter_create(const struct capture *capture,
                                           struct preloader *preloader,
                                           const struct ingest_options *options,
                                           const struct profile *profile);
/* Frees all but what it has found, to make room for the profile. */
void stack_counter_finish(struct stack_counter *counter);
/* Then frees what the profile has taken over. */
void stack_counter_drop_stacks(struct stack_counter *counter);
/* Only after stack_counter_finish(). */
void stack_counter_destroy(struct stack_counter *counter);
/* Adds to `samples`, with this counter's totals, if the profile keeps them. */
void stack_counter_count(struct stack_counter *counter, const struct sample_job *jobs, size_t count,
                         const struct module *kernel_image, profile_sample_vec *samples);
