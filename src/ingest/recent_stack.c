#include "ingest/recent_stack.h"

#include "model/profile.h"

static struct stack root_of_walk(const struct walk *walk)
{
	static const u8 ends[WALK_END_COUNT] = {[WALK_WHOLE] = END_WHOLE,
	                                        [WALK_CHAIN_END] = END_OF_CHAIN,
	                                        [WALK_AT_LIMIT] = END_AT_LIMIT,
	                                        [WALK_STACK_SHORT] = END_STACK_SHORT,
	                                        [WALK_STACK_UNREAD] = END_STACK_UNREAD,
	                                        [WALK_NO_FILE] = END_NO_FILE,
	                                        [WALK_NO_RULE] = END_NO_RULE,
	                                        [WALK_NO_USER_CHAIN] = END_NO_USER_CHAIN};
	struct stack_root root = {.end = ends[walk->end], .is_guessed = walk->guessed};

	if (walk->end == WALK_AT_LIMIT)
		root.chain_depth = (u16)walk->recorded_depth;
	return (struct stack){NO_STACK, .root = root};
}

static u32 shared_depth(struct recent_stack *recent, const struct sample_context *context, u32 root,
                        const struct walk *walk)
{
	u64 user = space_serial(context->user), kernel = space_serial(context->kernel);
	u32 most = recent->root == root && recent->user_serial == user &&
	                           recent->kernel_serial == kernel
	                   ? MIN(recent->depth, walk->depth)
	                   : 0;
	const u64 *addresses = walk->addresses + walk->depth;
	const u8 *flags = walk->flags + walk->depth;
	u32 shared = 0;

	while (shared < most && recent->addresses[shared] == *--addresses &&
	       recent->flags[shared] == *--flags)
		shared++;
	recent->root = root;
	recent->user_serial = user;
	recent->kernel_serial = kernel;
	/* Without the unmapped address, the frames behind it have yet to be marked as credible. */
	if (shared > recent->doubted)
		return shared;
	recent->doubted = 0;
	return 0;
}

struct requested_stack recent_stack_request(struct recent_stack *recent, struct locator *locator,
                                            const struct sample_context *context,
                                            const struct walk *walk)
{
	u32 root = root_of_walk(walk).location, depth = walk->depth;
	u32 shared = shared_depth(recent, context, root, walk);
	struct chain_facts facts =
		locator_request(locator, context, walk->addresses, walk->flags, depth - shared);

	recent->depth = MIN(depth, RECENT_DEPTH);
	if (facts.first_unmapped != NO_ID)
		recent->doubted = depth - 1 - facts.first_unmapped;
	if (facts.last_timed != NO_ID)
		recent->depth = MIN(recent->depth, depth - 1 - facts.last_timed);
	for (u32 level = shared, end = recent->depth; level < end; level++) {
		recent->addresses[level] = walk->addresses[depth - 1 - level];
		recent->flags[level] = walk->flags[depth - 1 - level];
	}
	return (struct requested_stack){root, depth, shared, facts.last_timed};
}

void recent_stack_lay_out(struct recent_stack *recent, const struct requested_stack *stack,
                          const u32 *answers, u32 *locations, u64 *fingerprints)
{
	u32 depth = stack->depth, shared = stack->shared;

	fingerprints[0] = start_fingerprint(stack->root);
	memcpy(locations, recent->locations, shared * sizeof(u32));
	memcpy(fingerprints + 1, recent->fingerprints, shared * sizeof(u64));
	u64 fingerprint = fingerprints[shared];

	for (u32 level = shared; level < depth; level++) {
		u32 location = answers[depth - 1 - level];

		fingerprint = extend_fingerprint(fingerprint, location);
		locations[level] = location;
		fingerprints[level + 1] = fingerprint;
		if (level < RECENT_DEPTH) {
			recent->locations[level] = location;
			recent->fingerprints[level] = fingerprint;
		}
	}
}
