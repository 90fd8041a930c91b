#include "view/cuts.h"

#include "view/entry_points.h"

/* Start-up code above an entry point is no deeper than this. */
#define FRAMES_NEAR_ROOT 4

/* What is known of a stack's outer end, from its root down. */
struct outer_end {
	u8 end;   /* an enum stack_end */
	u8 depth; /* while it is cut, up to FRAMES_NEAR_ROOT */
	bool is_cut, is_joined;
};

static struct outer_end end_of_root(struct stack_root root, u32 deepest_chain)
{
	struct outer_end outer = {root.end, .is_joined = root.is_joined};

	/* Where the limit is not recorded, no stack can be deeper than it. */
	if (root.end == END_AT_LIMIT)
		outer.is_cut = !root.chain_depth || root.chain_depth >= deepest_chain;
	else
		outer.is_cut = root.end != END_WHOLE && root.end != END_OF_CHAIN;
	return outer;
}

/* A walk that has reached an entry point is whole, though it could not go on. */
static bool proves_whole(const struct profile *profile, struct outer_end outer, u32 location)
{
	enum entry_kind entry = entry_kind_at(profile, &profile->locations.items[location]);

	if (entry == ENTRY_OUTERMOST && !outer.depth)
		return true;
	return entry != NO_ENTRY && (outer.end == END_AT_LIMIT || outer.end == END_NO_RULE);
}

/* By stack. The caller frees the array. */
static struct outer_end *find_ends(const struct profile *profile, u32 deepest_chain)
{
	const struct stack *stacks = profile->stacks.items;
	struct outer_end *ends = alloc_resize(NULL, profile->stacks.count, sizeof(*ends));

	ends[NO_STACK] = (struct outer_end){0};
	for (size_t i = 1; i < profile->stacks.count; i++) {
		ends[i] = ends[stacks[i].parent];
		if (stack_is_root(&stacks[i])) {
			ends[i] = end_of_root(stacks[i].root, deepest_chain);
		} else if (ends[i].is_cut && ends[i].depth < FRAMES_NEAR_ROOT) {
			ends[i].is_cut = !proves_whole(profile, ends[i], stacks[i].location);
			ends[i].depth++;
		}
	}
	return ends;
}

static u32 deepest_chain_of(const struct selection *selection)
{
	const struct source *source = &selection->profile->source;
	u32 deepest = 0;

	for (size_t i = 0; i < source->events.count; i++)
		if (selection->events.roles[i] != ROLE_NONE)
			deepest = MAX(deepest, source->events.items[i].deepest_chain);
	return deepest;
}

void mark_cut_totals(struct selection *selection)
{
	const struct profile *profile = selection->profile;
	SCOPED(memory) struct outer_end *ends = find_ends(profile, deepest_chain_of(selection));

	vec_each(selected, &selection->totals) {
		const struct total *total = &profile->totals.items[selected->total];

		selected->is_cut = ends[total->stack].is_cut;
		selected->is_joined = ends[total->stack].is_joined;
		selected->is_waker_cut =
			ends[profile->contexts.rows.items[total->context].waker.stack].is_cut;
	}
}
