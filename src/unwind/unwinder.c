#include "unwind/unwinder.h"

#include "unwind/head_start.h"
#include "unwind/jit_rule.h"

const struct rule *unwinder_rule_at(struct unwinder *unwinder, const struct sample_context *context,
                                    u64 address)
{
	const struct mapping *mapping = space_cache_find(unwinder->spaces, context->user, address);

	return mapping->module
	               ? rule_cache_find(&unwinder->rules, mapping->module, address + mapping->bias)
	               : NULL;
}

static void move_to(struct unwind_state *state, const struct plain_walk *plain)
{
	state->registers.pc = plain->pc;
	state->registers.values[state->arch->stack_pointer] = plain->stack_pointer;
	state->registers.values[state->arch->frame_pointer] = plain->frame_pointer;
	state->has_stale_registers = true;
}

/* Returns the flags of the frame that comes next. */
static unsigned take_head_start(struct unwind_state *state, u32 most_depth, struct walk *walk)
{
	const struct head_start *start = state->context->head_start;
	u32 first = walk->depth;

	if (!start || !start->depth || first + start->depth > most_depth)
		return FRAME_UNWOUND;
	for (u32 i = 0; i < start->depth; i++) {
		walk->addresses[first + i] = start->frames[i].address;
		walk->stack_pointers[first + i] = start->frames[i].stack_pointer;
	}
	memset(walk->flags + first, FRAME_UNWOUND | FRAME_IS_CALLER, start->depth);
	walk->flags[first] = FRAME_UNWOUND;
	walk->depth += start->depth;
	move_to(state, &start->next);
	return FRAME_UNWOUND | FRAME_IS_CALLER;
}

/*
 * Adds frames for as long as their rules are plain and nothing goes wrong, and stops before the
 * first that needs more. Returns its rule.
 */
static struct plain_rule take_plain_steps(struct unwind_state *state, unsigned *flags,
                                          u32 most_depth, struct walk *walk)
{
	const struct registers *registers = &state->registers;
	struct plain_walk plain = {state->context,
	                           state->arch,
	                           state->stack,
	                           registers->pc,
	                           registers->values[state->arch->stack_pointer],
	                           registers->values[state->arch->frame_pointer],
	                           registers->pc - (*flags & FRAME_IS_CALLER ? 1 : 0)};
	u32 depth = walk->depth;

	for (; depth < most_depth; depth++) {
		walk->addresses[depth] = plain.address;
		walk->stack_pointers[depth] = plain.stack_pointer;
		walk->flags[depth] = (u8)*flags;
		plain_walk_find_mapping(state->unwinder, &plain);
		plain_walk_find_rule(state->unwinder, &plain);
		if (!plain_walk_apply_rule(state->unwinder, &plain))
			break;
		*flags = FRAME_UNWOUND | FRAME_IS_CALLER | (walk->guessed ? FRAME_DOUBTFUL : 0);
	}
	if (depth > walk->depth)
		move_to(state, &plain);
	walk->depth = depth;
	return plain.rule;
}

static bool can_take_plain_steps(const struct unwind_state *state)
{
	return state->arch->frame_pointer != NO_REGISTER && !state->lost_stack_pointer &&
	       state->registers.known >> state->arch->frame_pointer & 1;
}

/* False if it took plain steps and then met a rule that may need a register that they ignore. */
static bool unwind(struct unwind_state *state, bool takes_plain_steps, u32 most_depth,
                   struct walk *walk)
{
	u32 first = walk->depth;
	unsigned flags =
		takes_plain_steps ? take_head_start(state, most_depth, walk) : FRAME_UNWOUND;
	struct rule expanded;

	for (;;) {
		struct plain_rule plain = {0};

		if (takes_plain_steps && can_take_plain_steps(state))
			plain = take_plain_steps(state, &flags, most_depth, walk);
		walk->end = WALK_NO_RULE;
		if (walk->depth >= most_depth)
			return true;
		u64 address = state->registers.pc - (flags & FRAME_IS_CALLER ? 1 : 0);
		const struct rule *rule =
			plain.return_offset
				? &expanded
				: unwinder_rule_at(state->unwinder, state->context, address);

		if (plain.return_offset) {
			plain_rule_expand(state->arch, plain, &expanded);
			state->has_stale_registers = true;
		} else if (rule && rule->kind == RULE_STEP && state->has_stale_registers) {
			return false;
		} else if (rule && rule->kind == RULE_UNKNOWN &&
		           jit_rule_at(state, address, &expanded)) {
			rule = &expanded;
		}
		/* An unmapped return address is junk, not a frame. */
		if (!rule && walk->depth > first)
			return true;
		walk->stack_pointers[walk->depth] =
			state->registers.values[state->arch->stack_pointer];
		/* Nothing calls a signal trampoline: the kernel makes the handler return to its
		 * start. */
		if (rule && rule->is_signal_frame)
			walk_push(walk, state->registers.pc, FRAME_UNWOUND);
		else
			walk_push(walk, address, flags);
		if (!rule || !unwind_step(state, rule, &flags, walk))
			return true;
	}
}

void unwinder_unwind(struct unwinder *unwinder, const struct sample_context *context,
                     u32 most_frames, struct walk *walk)
{
	const struct register_layout *layout = register_layout_of(unwinder, context);
	struct unwind_state state;
	u32 first = walk->depth;

	state.unwinder = unwinder;
	state.context = context;
	walk->end = WALK_NO_RULE;
	if (!layout->can_start)
		return;
	unwind_start(&state, layout);
	if (!unwind(&state, true, first + most_frames, walk)) {
		walk->depth = first;
		walk->guessed = false;
		unwind_start(&state, layout);
		unwind(&state, false, first + most_frames, walk);
	}
	walk->unwound_count = walk->depth - first;
	walk->unwound_end = walk->depth;
}

u64 unwinder_caller_of_leaf(struct unwinder *unwinder, const struct sample_context *context,
                            u64 leaf, bool *is_certain)
{
	const struct arch *arch = unwinder->capture->arch;
	u64 link;

	*is_certain = true;
	if (!(context->sample->registers_abi & REGS_64_BIT) ||
	    !sample_register(context->sample, context->event,
	                     arch_perf_number(arch, arch->return_register), &link))
		return 0;
	const struct rule *rule = unwinder_rule_at(unwinder, context, leaf);

	if (rule && rule->kind == RULE_UNKNOWN)
		return caller_of_vdso(unwinder, context, arch, leaf, link);
	u64 caller = plain_return_address(unwinder, context, arch, link);

	if (rule && rule->kind == RULE_NO_FILE) {
		*is_certain = false;
		return space_cache_find(unwinder->spaces, context->user, caller - 1)->module
		               ? caller
		               : 0;
	}
	return rule && rule_returns_by_link_register(rule) ? caller : 0;
}
