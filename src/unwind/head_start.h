/*
 * Takes the first plain steps of several walks by turns. Each step of a walk waits for memory
 * twice, for its rule and for the stack, and only the waits of different walks can overlap.
 */
#pragma once

#include "unwind/plain_walk.h"

#define HEAD_START_FRAMES 160

/* Leaf first. */
struct head_start {
	struct plain_walk next;
	u32 depth;
	struct {
		u64 address, stack_pointer;
	} frames[HEAD_START_FRAMES];
};

/* For at most WALKS_AT_ONCE. Those that get a head start point to it until the next call. */
void give_head_starts(struct unwinder *unwinder, struct sample_context *contexts, size_t count);
