#include "ingest/possible_callers.h"

#include "unwind/cfi.h"

/* The copy of a leaf's location that has the caller. `first` is the id of the first copy. */
static u32 leaf_with_caller(struct numbering *copies, u32 first, u32 leaf, u32 caller,
                            struct profile *profile)
{
	u32 id = first + numbering_add(copies, pack_pair(leaf, caller));

	if (id == profile->locations.count) {
		struct location copy = profile->locations.items[leaf];

		copy.has_possible_caller = true;
		copy.possible_caller = caller;
		vec_push(&profile->locations, copy);
	}
	return id;
}

void set_aside_possible_callers(const struct address_table *addresses, const u32 *locations,
                                struct profile *profile)
{
	u32 first_copy = (u32)profile->locations.count;
	SCOPED(memory) bool *is_possible = NEW_ARRAY(bool, first_copy);
	bool any = false;

	for (size_t i = 0; i < addresses->locations.count; i++)
		if (addresses->locations.items[i].flags & FRAME_POSSIBLE)
			any = is_possible[locations[i]] = true;
	if (!any)
		return;
	struct stack *stacks = profile->stacks.items;
	SCOPED(memory) bool *was_possible = NEW_ARRAY(bool, profile->stacks.count);
	SCOPED(numbering) struct numbering copies = {0};

	for (size_t i = 1; i < profile->stacks.count; i++) {
		if (stack_is_root(&stacks[i]))
			continue;
		struct stack parent = stacks[stacks[i].parent];

		was_possible[i] = is_possible[stacks[i].location];
		if (was_possible[stacks[i].parent])
			stacks[i] = (struct stack){
				parent.parent,
				{leaf_with_caller(&copies, first_copy, stacks[i].location,
			                          parent.location, profile)}};
	}
	/* Nothing leads to these any more, and a stack may recur. */
	for (size_t i = 1; i < profile->stacks.count; i++)
		if (was_possible[i])
			stacks[i] = stacks[stacks[i].parent];
}

/* `callers` has, for each location, the one to put before it or NO_ID. */
static void insert_callers(const u32 *callers, struct profile *profile)
{
	size_t count = profile->stacks.count;
	SCOPED(memory) struct stack *stored = profile->stacks.items;
	SCOPED(memory) u32 *ids = NEW_ARRAY(u32, count);

	memset(&profile->stacks, 0, sizeof(profile->stacks));
	index_release(&profile->stack_index);
	index_release(&profile->total_index);
	vec_push(&profile->stacks, stored[NO_STACK]);
	for (size_t i = 1; i < count; i++) {
		u32 parent = ids[stored[i].parent];

		if (!stack_is_root(&stored[i]) && callers[stored[i].location] != NO_ID)
			parent = profile_stack(profile, parent, callers[stored[i].location]);
		ids[i] = profile_stack(profile, parent, stored[i].location);
	}
	vec_each(total, &profile->totals)
		total->stack = ids[total->stack];
	vec_each(context, &profile->contexts.rows)
		context->waker.stack = ids[context->waker.stack];
}

void settle_possible_callers(const struct binding *const *bindings, struct profile *profile)
{
	SCOPED(memory) u32 *callers = NEW_ARRAY(u32, profile->locations.count);
	bool any = false;

	for (size_t i = 0; i < profile->locations.count; i++) {
		struct location *leaf = &profile->locations.items[i];

		callers[i] = NO_ID;
		if (!leaf->has_possible_caller || leaf->mapping == NO_ID ||
		    !bindings[leaf->mapping])
			continue;
		const struct rule *rule = cfi_rule(bindings[leaf->mapping], leaf->offset);

		leaf->has_possible_caller = rule->kind == RULE_NO_FILE;
		if (rule_returns_by_link_register(rule)) {
			callers[i] = leaf->possible_caller;
			any = true;
		}
	}
	if (any)
		insert_callers(callers, profile);
}
