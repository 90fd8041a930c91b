/*
 * What one worker has seen of who called whom in DWARF stacks, from which cut ones are completed.
 * A frame is a 64-bit hash of its thread's life, its return address and its stack pointer.
 */
#pragma once

#include "ingest/locator.h"

#define RECENT_CALLS 4096

/* In place of a frame. */
enum { NO_FRAME, TRUE_ROOT, GUESSED_ROOT, SAMPLES_DISAGREE };

struct known_frame {
	u64 frame, caller;
	u32 code;     /* a hash of what was mapped at its address */
	u32 location; /* among the locator's addresses */
	u32 life;     /* of its thread */
};

/* All zeros is an empty one. */
struct known_frames {
	VEC(struct known_frame) rows;
	struct index index;
	VEC(struct known_frame) pending; /* with places for locations, until the locator answers */
	/* By stack pointer. Most calls of a sample were in the one before, and need no search. */
	u64 recent_calls[RECENT_CALLS];
};

/* A walk, and what tells its frames from those of other walks. */
struct thread_walk {
	const struct sample_context *context;
	const struct walk *walk;
	u32 life;            /* of its thread */
	bool has_timed_code; /* an address of it may mean something else in the next sample */
};

/* The outermost frame of a walk that ran out of its copy of the stack; else NO_FRAME. */
u64 frame_at_cut(const struct thread_walk *walked);

/* Its locations, root first, will be at `first_place` in those given to known_frames_settle(). */
void known_frames_learn(struct known_frames *known, struct locator *locator,
                        const struct thread_walk *walked, u32 first_place);
void known_frames_settle(struct known_frames *known, const u32 *locations);
/* Null if this worker has not seen its caller. */
const struct known_frame *known_frames_find(const struct known_frames *known, u64 frame);
/* Drops every frame that is neither of one of the lives nor among `frames`. */
void known_frames_keep(struct known_frames *known, const struct numbering *lives,
                       const struct numbering *frames);
void known_frames_release(struct known_frames *known);

/* The outcome does not depend on the order in which sightings are added. */
static inline void known_frame_add(struct known_frame *frame, struct known_frame sighting)
{
	if (frame->caller == NO_FRAME)
		*frame = sighting;
	else if (frame->caller != sighting.caller || frame->code != sighting.code)
		frame->caller = SAMPLES_DISAGREE;
}
