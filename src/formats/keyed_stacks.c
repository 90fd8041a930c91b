#include "formats/keyed_stacks.h"

#include "base/limits.h"
#include "formats/frame_names.h"

struct keyed_stacks keyed_stacks_start(struct profile *profile,
                                       void (*add_location)(void *, const struct keyed_frame *),
                                       void *reader)
{
	struct keyed_stacks stacks = {
		profile, add_location, reader,
		profile_stack_root(profile, (struct stack_root){.end = END_WHOLE})};

	vec_extend_to(&stacks.depths, profile->stacks.count);
	return stacks;
}

void keyed_stacks_release(struct keyed_stacks *stacks)
{
	numbering_release(&stacks->locations);
	numbering_release(&stacks->stacks);
	vec_free(&stacks->depths);
}

static void add_location_if_new(struct keyed_stacks *stacks, const struct keyed_frame *frame)
{
	const struct profile *profile = stacks->profile;
	u32 id = numbering_add(&stacks->locations, frame->location_key);

	if (id == profile->locations.count) {
		stacks->add_location(stacks->reader, frame);
		stacks->has_wait_frames |= wait_reason_at(profile, id) != NOT_WAITING;
	}
}

static u32 stack_numbered(const struct keyed_stacks *stacks, u32 number)
{
	return stacks->root + 1 + number;
}

static u32 add_callee(struct keyed_stacks *stacks, u32 parent, const struct keyed_frame *frame)
{
	struct profile *profile = stacks->profile;
	u32 location = numbering_find(&stacks->locations, frame->location_key);
	u64 depth =
		(u64)stacks->depths.items[parent] + profile->locations.items[location].line_count;

	if (depth > LIMIT_STACK_DEPTH)
		return NO_STACK;
	u32 stack = stack_numbered(stacks, numbering_add(&stacks->stacks, frame->stack_key));

	if (stack == profile->stacks.count) {
		vec_push(&profile->stacks, (struct stack){parent, {location}});
		vec_push(&stacks->depths, (u32)depth);
	}
	return stack;
}

u32 keyed_stacks_add(struct keyed_stacks *stacks, const struct keyed_frame *frames, size_t count)
{
	u32 stack = stacks->root;
	size_t known = count;

	if (count > LIMIT_STACK_DEPTH)
		return NO_STACK;
	for (; known; known--) {
		u32 number = numbering_find(&stacks->stacks, frames[known - 1].stack_key);

		if (number != NO_ID) {
			stack = stack_numbered(stacks, number);
			break;
		}
		add_location_if_new(stacks, &frames[known - 1]);
	}
	for (; known < count && stack != NO_STACK; known++)
		stack = add_callee(stacks, stack, &frames[known]);
	return stack;
}

enum wait_reason keyed_stacks_take_wait(const struct keyed_stacks *stacks, u32 *stack)
{
	if (!stacks->has_wait_frames || *stack == stacks->root)
		return NOT_WAITING;
	const struct stack *leaf = &stacks->profile->stacks.items[*stack];
	enum wait_reason reason = wait_reason_at(stacks->profile, leaf->location);

	if (reason != NOT_WAITING)
		*stack = leaf->parent;
	return reason;
}
