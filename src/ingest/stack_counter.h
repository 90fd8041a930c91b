/* One worker's count of stacks. Its ids depend on scheduling and must never order any output. */
#pragma once

#include "ingest/known_frames.h"
#include "ingest/recent_stack.h"
#include "ingest/woken_waits.h"

#define RECENT_STACKS 16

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

/* A total whose stack ran out of its copy. */
struct cut_total {
	u64 outermost; /* a frame, as struct known_frames has them */
	u32 total;
};

struct stack_counter {
	const struct profile *profile; /* which says whether slices or samples are kept */
	struct stack_builder *builder;
	struct locator locator;
	struct stack_table table;
	struct slice_table slices;
	struct known_frames known;
	VEC(struct cut_total) cut_totals;
	struct woken_waits woken;
	struct counted_waker waker; /* of the wait that is counted next */
	bool wants_possible_callers;
	bool saw_rewrite;    /* a sample was no longer the one that the reader had checked */
	u32 *deepest_chains; /* by event */
	/* The stacks of recorded callers, so that those that were seen before need no walk. */
	struct fingerprint_cache chains;
	struct recent_stack recent[RECENT_STACKS];
	struct staged *staged;
	/* The paths of the stacks that are being counted together. */
	id_vec staged_locations;
	u64_vec staged_fingerprints;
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
