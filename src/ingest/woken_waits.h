/* One worker's totals of waits that have a waker: whole, and as the parts before and after it. */
#pragma once

#include "ingest/stack_table.h"
#include "model/query.h"

/* A total whose context, once it is the profile's, gets a waker or becomes a part of a wait. */
struct woken_total {
	u32 total;
	u32 plain_total; /* the one without a waker, whose stack it has */
	u32 waker_total; /* an empty one, which has the waker's thread and stack */
	u8 waker;        /* an enum waker_kind */
	u8 part;         /* an enum wait_part */
};

struct counted_waker {
	u64 blocked; /* how long the wait had lasted */
	u32 total;
	u8 kind;
};

struct woken_waits {
	bool wants_whole, wants_parts;
	VEC(struct woken_total) totals;
	struct numbering fingerprints;
};

struct woken_waits woken_waits_start(const struct query *query);
void woken_waits_release(struct woken_waits *woken);
/*
 * Gives the samples to count in place of a wait, whose total is that of its stack without a waker.
 * Returns how many there are.
 */
size_t woken_waits_split(struct woken_waits *woken, struct stack_table *table,
                         struct profile_sample wait, struct counted_waker waker,
                         struct profile_sample parts[WAIT_PART_COUNT]);
/* `totals` are the worker's, after they were moved into the profile and joined. */
void woken_waits_add_contexts(const struct woken_waits *woken, struct total *totals,
                              struct profile *profile);
