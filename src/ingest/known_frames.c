#include "ingest/known_frames.h"

/* Frames are at least this far apart on most architectures. */
#define STACK_ALIGNMENT 16

static u64 fingerprint_of_thread(const struct thread_walk *walked)
{
	return start_fingerprint(pack_pair(walked->context->sample->tid, walked->life));
}

/* Levels count from the root. */
static u64 stack_pointer_at(const struct walk *walk, u32 level)
{
	return walk->stack_pointers[walk->unwound_end - 1 - level];
}

/* The flags keep what was found by a guess apart from what is certain. */
static inline u64 frame_at(const struct walk *walk, u64 thread, u32 level)
{
	u32 at = walk->depth - 1 - level;

	return extend_fingerprint(extend_fingerprint(thread + walk->flags[at], walk->addresses[at]),
	                          stack_pointer_at(walk, level));
}

/* A leaf is left out: it has many addresses, and the same one is cut in every sample or in none. */
static u32 count_callers(const struct walk *walk)
{
	u32 frames = MIN(walk->unwound_count, walk->depth);

	return frames ? frames - 1 : 0;
}

u64 frame_at_cut(const struct thread_walk *walked)
{
	const struct walk *walk = walked->walk;

	if ((walk->end != WALK_STACK_SHORT && walk->end != WALK_STACK_UNREAD) ||
	    !count_callers(walk))
		return NO_FRAME;
	return frame_at(walk, fingerprint_of_thread(walked), 0);
}

void known_frames_learn(struct known_frames *known, struct locator *locator,
                        const struct thread_walk *walked, u32 first_place)
{
	const struct walk *walk = walked->walk;
	u64 thread = fingerprint_of_thread(walked), caller = NO_FRAME;
	u64 space = space_serial(walked->context->user);
	u32 count = count_callers(walk);

	if (walk->end == WALK_WHOLE)
		caller = walk->guessed ? GUESSED_ROOT : TRUE_ROOT;
	vec_reserve(&known->pending, count);
	for (u32 level = 0; level < count; level++) {
		u64 frame = frame_at(walk, thread, level), call = frame + 3 * caller + space;
		u64 *recent = &known->recent_calls[stack_pointer_at(walk, level) / STACK_ALIGNMENT %
		                                   RECENT_CALLS];

		if (caller != NO_FRAME && (*recent != call || walked->has_timed_code)) {
			u32 at = walk->depth - 1 - level;

			*recent = call;
			index_prefetch(&known->index, frame);
			known->pending.items[known->pending.count++] = (struct known_frame){
				frame, caller,
				locator_code_hash(locator, walked->context, walk->addresses[at],
			                          walk->flags[at]),
				first_place + level, walked->life};
		}
		caller = frame;
	}
}

static inline struct known_frame *search(const struct known_frames *known, u64 frame,
                                         struct probe *probe)
{
	*probe = index_probe(&known->index, frame);
	for (u32 id; index_next(&known->index, probe, &id);)
		if (known->rows.items[id].frame == frame)
			return &known->rows.items[id];
	return NULL;
}

const struct known_frame *known_frames_find(const struct known_frames *known, u64 frame)
{
	struct probe probe;

	return search(known, frame, &probe);
}

void known_frames_settle(struct known_frames *known, const u32 *locations)
{
	vec_each(sighting, &known->pending) {
		u32 guess = index_guess(&known->index, sighting->frame);

		if (guess != NO_ID)
			prefetch(&known->rows.items[guess]);
	}
	vec_each(sighting, &known->pending) {
		struct probe probe;
		struct known_frame *row = search(known, sighting->frame, &probe);

		sighting->location = locations[sighting->location];
		if (row) {
			known_frame_add(row, *sighting);
		} else {
			index_insert(&known->index, &probe, known->rows.count);
			vec_push(&known->rows, *sighting);
		}
	}
	known->pending.count = 0;
}

void known_frames_keep(struct known_frames *known, const struct numbering *lives,
                       const struct numbering *frames)
{
	size_t kept = 0;

	index_clear(&known->index);
	vec_each(row, &known->rows) {
		if (numbering_find(lives, row->life) == NO_ID &&
		    numbering_find(frames, row->frame) == NO_ID)
			continue;
		index_add(&known->index, row->frame, kept);
		known->rows.items[kept++] = *row;
	}
	known->rows.count = kept;
}

void known_frames_release(struct known_frames *known)
{
	index_release(&known->index);
	vec_free(&known->rows);
	vec_free(&known->pending);
}
