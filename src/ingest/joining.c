#include "ingest/joining.h"

/* The callers of a frame, up to a true root. */
struct ancestry {
	u32 callers;  /* a stack; NO_STACK if they are not known */
	u32 location; /* of the frame itself */
	u32 depth;    /* of the callers */
};

struct joining {
	const struct counted_stacks *counted;
	const struct location_index *index;
	const u32 *locations;
	struct profile *profile;
	struct numbering frames;
	VEC(struct ancestry) ancestries; /* by their number in `frames` */
	id_vec path;
};

/* What all workers saw of it, with its location as the profile has it. */
static struct known_frame look_up(const struct joining *joining, u64 frame)
{
	struct known_frame all = {frame, NO_FRAME};

	for (size_t worker = 0; worker < joining->counted->counters.count; worker++) {
		const struct stack_counter *counter = joining->counted->counters.items[worker];
		const struct known_frame *seen =
			counter ? known_frames_find(&counter->known, frame) : NULL;

		if (!seen)
			continue;
		struct known_frame own = *seen;

		own.location = joining->locations[joining->index->ids.items[worker][own.location]];
		known_frame_add(&all, own);
	}
	return all;
}

static struct ancestry ancestry_of_callee(struct joining *joining, struct ancestry caller)
{
	if (caller.callers == NO_STACK || caller.depth >= LIMIT_STACK_DEPTH)
		return (struct ancestry){NO_STACK};
	caller.callers = profile_stack(joining->profile, caller.callers, caller.location);
	caller.depth++;
	return caller;
}

/*
 * Climbs to a frame that was met before, or to the last that is known, and fills in the ancestries
 * on the way back. Until then they are unknown, which also ends a cycle.
 */
static struct ancestry find_ancestry(struct joining *joining, u64 frame)
{
	size_t first = joining->ancestries.count;
	struct ancestry above = {NO_STACK};

	while (frame > SAMPLES_DISAGREE) {
		u32 number = numbering_add(&joining->frames, frame);

		if (number < joining->ancestries.count) {
			above = joining->ancestries.items[number];
			if (first == joining->ancestries.count)
				return above;
			above = ancestry_of_callee(joining, above);
			break;
		}
		struct known_frame known = look_up(joining, frame);

		vec_push(&joining->ancestries, (struct ancestry){NO_STACK, known.location});
		frame = known.caller;
	}
	if (frame == TRUE_ROOT || frame == GUESSED_ROOT)
		above.callers = profile_stack_root(
			joining->profile, (struct stack_root){.end = END_WHOLE,
		                                              .is_guessed = frame == GUESSED_ROOT,
		                                              .is_joined = true});
	for (size_t i = joining->ancestries.count; i-- > first;) {
		above.location = joining->ancestries.items[i].location;
		joining->ancestries.items[i] = above;
		if (i > first)
			above = ancestry_of_callee(joining, above);
	}
	return above;
}

static void join_total(struct joining *joining, struct total *total, u64 outermost)
{
	struct profile *profile = joining->profile;
	struct ancestry ancestry = find_ancestry(joining, outermost);
	id_vec *path = &joining->path;

	if (ancestry.callers == NO_STACK)
		return;
	path->count = 0;
	for (const struct stack *stack = &profile->stacks.items[total->stack];
	     !stack_is_root(stack); stack = &profile->stacks.items[stack->parent])
		vec_push(path, stack->location);
	if (ancestry.depth + path->count > LIMIT_STACK_DEPTH)
		return;
	total->stack = ancestry.callers;
	while (path->count)
		total->stack = profile_stack(profile, total->stack, path->items[--path->count]);
}

void join_cut_stacks(const struct counted_stacks *counted, const struct location_index *index,
                     const u32 *locations, struct profile *profile)
{
	struct joining joining = {counted, index, locations, profile};

	for (size_t worker = 0; worker < counted->counters.count; worker++) {
		const struct stack_counter *counter = counted->counters.items[worker];

		if (!counter)
			continue;
		u32 first = profile->samples.first_totals.items[worker];

		vec_each(cut, &counter->cut_totals)
			join_total(&joining, &profile->totals.items[first + cut->total],
			           cut->outermost);
	}
	numbering_release(&joining.frames);
	vec_free(&joining.ancestries);
	vec_free(&joining.path);
}
