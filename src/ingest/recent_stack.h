/* The last stack of a thread. The next one is likely to start the same way from its root. */
#pragma once

#include "ingest/locator.h"

#define RECENT_DEPTH 256

/* Root first. All zeros is an empty one. */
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

/* A walk whose locations are on their way. */
struct requested_stack {
	u32 root;
	u32 depth, shared; /* the root end that the stack before it has too */
	u32 last_timed;    /* as in struct chain_facts */
};

/* Requests the frames that the walk does not share with the stack before, and takes its place. */
struct requested_stack recent_stack_request(struct recent_stack *recent, struct locator *locator,
                                            const struct sample_context *context,
                                            const struct walk *walk);
/*
 * For each request in turn, with the locator's answers to it. Sets the locations from the root
 * down, and the fingerprints of the root and then of the path down to each location.
 */
void recent_stack_lay_out(struct recent_stack *recent, const struct requested_stack *stack,
                          const u32 *answers, u32 *locations, u64 *fingerprints);
