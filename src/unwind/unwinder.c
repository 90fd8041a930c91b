#include "unwind/unwinder.h"

#include "unwind/jit_rule.h"
#include "unwind/step.h"

const struct rule *unwinder_rule_at(struct unwinder *unwinder, const struct sample_context *context,
                                    u64 address)
{
	const struct mapping *mapping = space_cache_find(unwinder->spaces, context->user, address);

	return mapping->module
	               ? rule_cache_find(&unwinder->rules, mapping->module, address + mapping->bias)
	               : NULL;
}

/*
 * Adds frames for as long as their rules are plain and nothing goes wrong, and stops before the
 * first that needs more. Returns its rule.
 */
static struct plain_rule take_plain_steps(struct unwind_state *state, unsigned *flags,
                                          u32 most_depth, struct walk *walk)
{
	const struct arch *arch = state->arch;
	struct unwinder *unwinder = state->unwinder;
	struct registers *registers = &state->registers;
	struct stack_copy stack = state->stack;
	u64 pc = registers->pc, stack_pointer = registers->values[arch->stack_pointer],
	    frame_pointer = registers->values[arch->frame_pointer];
	unsigned own_flags = *flags, caller_flags = FRAME_UNWOUND | FRAME_IS_CALLER |
	                                            (walk->guessed ? FRAME_DOUBTFUL : 0);
	struct mapping mapping = {0};
	struct plain_rule rule = {0};
	u32 depth = walk->depth;

	for (; depth < most_depth; depth++) {
		u64 address = pc - (own_flags & FRAME_IS_CALLER ? 1 : 0), next_pc,
		    next_frame = frame_pointer;

		if (address - mapping.start >= mapping.end - mapping.start)
			mapping =
				*space_cache_find(unwinder->spaces, state->context->user, address);
		rule = mapping.module ? rule_cache_find_plain(&unwinder->rules, mapping.module,
		                                              address + mapping.bias)
		                      : (struct plain_rule){0};
		u64 cfa =
			(rule.from_frame_pointer ? frame_pointer : stack_pointer) + rule.cfa_offset;

		if (!rule.return_offset || cfa <= stack_pointer ||
		    !stack_read(&stack, cfa + (u64)rule.return_offset, &next_pc) ||
		    (rule.frame_offset &&
		     !stack_read(&stack, cfa + (u64)rule.frame_offset, &next_frame)))
			break;
		if (arch->signs_pointers)
			next_pc = plain_return_address(unwinder, state->context, arch, next_pc);
		if (!next_pc)
			break;
		walk->addresses[depth] = address;
		walk->stack_pointers[depth] = stack_pointer;
		walk->flags[depth] = (u8)own_flags;
		pc = next_pc;
		stack_pointer = cfa;
		frame_pointer = next_frame;
		own_flags = caller_flags;
	}
	state->has_stale_registers |= depth > walk->depth;
	walk->depth = depth;
	*flags = own_flags;
	registers->pc = pc;
	registers->values[arch->stack_pointer] = stack_pointer;
	registers->values[arch->frame_pointer] = frame_pointer;
	return rule;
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
	struct rule expanded;

	for (unsigned flags = FRAME_UNWOUND;;) {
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
	struct unwind_state state;
	u32 first = walk->depth;

	state.unwinder = unwinder;
	state.context = context;
	state.arch = arch_for_task(unwinder->capture->arch,
	                           context->sample->registers_abi & REGS_32_BIT);
	walk->end = WALK_NO_RULE;
	if (!arch_can_unwind(state.arch) || !unwind_start(&state))
		return;
	if (!unwind(&state, true, first + most_frames, walk)) {
		walk->depth = first;
		walk->guessed = false;
		unwind_start(&state);
		unwind(&state, false, first + most_frames, walk);
	}
	walk->unwound_count = walk->depth - first;
	walk->unwound_end = walk->depth;
	u64 reach = state.registers.values[state.arch->stack_pointer] - state.stack.start;

	unwinder->reach = MAX(MIN(reach, state.stack.bytes.size), unwinder->reach / 8 * 7);
}

void unwinder_prefetch(const struct unwinder *unwinder, const struct sample *sample,
                       const struct space *user)
{
	const struct mapping *mapping = space_cache_find(unwinder->spaces, user, sample->ip);

	if (mapping->module)
		prefetch(rule_cache_set(&unwinder->rules, mapping->module,
		                        sample->ip + mapping->bias));
	prefetch_once(sample->registers.data, sample->registers.size + CACHE_LINE);
	prefetch_once(sample->stack.data, MIN(sample->stack.size, unwinder->reach));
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
