/*
 * Adds the stacks of a text to a profile by the keys that its scanning gave them. A known stack
 * takes one lookup, and only a new location has its text read again.
 */
#pragma once

#include "model/profile.h"

struct keyed_frame {
	u64 location_key;
	u64 stack_key;   /* of this frame with all its callers */
	u32 first, size; /* where the reader finds it in its line or sample */
};

typedef VEC(struct keyed_frame) keyed_frame_vec;

/* Appends a frame to the stack whose outermost frame is at `start`. */
static inline void keyed_frames_add(keyed_frame_vec *frames, size_t start, u64 location_key,
                                    size_t first, size_t size)
{
	u64 callers = frames->count > start ? vec_last(frames).stack_key : start_fingerprint(1);
	struct keyed_frame frame = {location_key, extend_fingerprint(callers, location_key),
	                            (u32)first, (u32)size};

	vec_push(frames, frame);
}

struct keyed_stacks {
	struct profile *profile;
	/* Must append one location to the profile. */
	void (*add_location)(void *reader, const struct keyed_frame *frame);
	void *reader;
	u32 root;
	struct numbering locations; /* under their ids in the profile */
	struct numbering stacks;    /* in the order in which they follow the root there */
	id_vec depths;              /* by stack, with inlined frames */
	bool has_wait_frames;
};

/* The profile must get no other locations or stacks. */
struct keyed_stacks keyed_stacks_start(struct profile *profile,
                                       void (*add_location)(void *, const struct keyed_frame *),
                                       void *reader);
void keyed_stacks_release(struct keyed_stacks *stacks);

static inline void keyed_stacks_prefetch(const struct keyed_stacks *stacks,
                                         const struct keyed_frame *frames, size_t count)
{
	numbering_prefetch(&stacks->stacks, frames[count - 1].stack_key);
}

/*
 * The frames are outermost first. The first can stand for a stack that was added before, and then
 * needs only its `stack_key`. NO_STACK if they are too many.
 */
u32 keyed_stacks_add(struct keyed_stacks *stacks, const struct keyed_frame *frames, size_t count);
/* If the stack ends in a frame such as [sleeping], takes that off and returns its reason. */
enum wait_reason keyed_stacks_take_wait(const struct keyed_stacks *stacks, u32 *stack);
