#include "unwind/step.h"

#include "unwind/expression.h"

/* An address further from the stack pointer than this is not on the stack at all. */
#define LARGEST_STACK (64 * MIB)

/* A link register this near the pc is likely left from a call that the function made itself. */
#define LONGEST_FUNCTION ((u64)256)

static bool is_code(struct unwinder *unwinder, const struct sample_context *context, u64 address)
{
	return space_cache_find(unwinder->spaces, context->user, address)->module;
}

/* The capture does not say how many bits of an address a signature takes: try the usual sizes. */
u64 plain_return_address(struct unwinder *unwinder, const struct sample_context *context,
                         const struct arch *arch, u64 address)
{
	static const u8 address_bits[] = {52, 48, 47, 42, 39, 36};

	for (size_t i = 0; arch->signs_pointers && i < COUNT_OF(address_bits); i++)
		if (is_code(unwinder, context, (address & (BIT(address_bits[i]) - 1)) - 1))
			return address & (BIT(address_bits[i]) - 1);
	return address & ~arch->mode_bit;
}

static ALWAYS_INLINE bool recover(struct unwind_state *state, const struct recipe *recipe, u64 cfa,
                                  bool is_cfa, u64 *value)
{
	u64 offset = (u64)(i64)recipe->offset;
	bool is_value;

	switch (recipe->how) {
	case RECOVER_FROM_STACK:
		return stack_read(&state->stack, cfa + offset, value);
	case RECOVER_FROM_CFA:
		*value = cfa + offset;
		return true;
	case RECOVER_FROM_REGISTER:
		if (!register_read(&state->registers, recipe->source, value))
			return false;
		*value += offset;
		return true;
	default:
		return expression_evaluate(recipe, &state->registers, cfa, &state->stack, value,
		                           &is_value) &&
		       (is_value || is_cfa || stack_read(&state->stack, *value, value));
	}
}

/* The frame pointer leads to its own saved value, and so tells the CFA when nothing else can. */
static bool cfa_from_frame_record(const struct unwind_state *state, const struct rule *rule,
                                  u64 *cfa)
{
	for (size_t i = 0; i < rule->count; i++) {
		const struct recipe *recipe = &rule->recipes[i];

		if (recipe->target == state->arch->frame_pointer &&
		    recipe->how == RECOVER_FROM_STACK &&
		    register_read(&state->registers, recipe->target, cfa)) {
			bool on_stack = *cfa - state->registers.values[state->arch->stack_pointer] <
			                LARGEST_STACK;

			*cfa += (u64)((i64)state->arch->frame_record_offset - recipe->offset);
			return on_stack;
		}
	}
	return false;
}

/* Changes the registers only if it succeeds. */
static bool apply_rule(struct unwind_state *state, const struct rule *rule)
{
	struct registers *registers = &state->registers;
	u64 cfa, values[MOST_REGISTERS], return_address = 0;
	bool has_return = !rule->saves_return &&
	                  register_read(registers, rule->return_register, &return_address);
	u64 known = registers->known | BIT(state->arch->stack_pointer);

	if (!(state->lost_stack_pointer && cfa_from_frame_record(state, rule, &cfa)) &&
	    !recover(state, &rule->cfa, 0, true, &cfa))
		return false;
	for (size_t i = 0; i < rule->count; i++) {
		const struct recipe *recipe = &rule->recipes[i];
		bool recovered = recover(state, recipe, cfa, false, &values[i]);

		/* An epilogue has popped it, and so restored it, though compilers do not say so. */
		if (!recovered && recipe->how == RECOVER_FROM_STACK &&
		    state->stack.missed < state->stack.start &&
		    recipe->target != rule->return_register)
			recovered = register_read(registers, recipe->target, &values[i]);
		if (!recovered)
			values[i] = 0;
		known = (known & ~BIT(recipe->target)) | (u64)recovered << recipe->target;
		if (recipe->target == rule->return_register) {
			if (!recovered)
				return false;
			return_address = values[i];
			has_return = true;
		}
	}
	if (!has_return)
		return false;
	registers->values[state->arch->stack_pointer] = cfa - state->arch->cfa_above_stack_pointer;
	for (size_t i = 0; i < rule->count; i++)
		registers->values[rule->recipes[i].target] = values[i];
	registers->known = known;
	registers->pc =
		plain_return_address(state->unwinder, state->context, state->arch, return_address);
	state->lost_stack_pointer = false;
	return true;
}

static bool follow_frame_pointer(struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	struct rule rule = {.return_register = arch->return_register,
	                    .cfa = register_plus(arch->frame_pointer,
	                                         arch->frame_record_offset + 2 * arch->word_size)};
	u64 frame;

	if (!register_read(&state->registers, arch->frame_pointer, &frame) ||
	    frame % arch->word_size || frame < state->registers.values[arch->stack_pointer])
		return false;
	rule_save_at(&rule, arch->frame_pointer, -2 * arch->word_size);
	rule_save_at(&rule, arch->return_register, -arch->word_size);
	if (!apply_rule(state, &rule))
		return false;
	state->lost_stack_pointer = !arch->frame_record_ends_at_cfa;
	return is_code(state->unwinder, state->context, state->registers.pc - 1);
}

/*
 * A vdso may have no CFI. It calls nothing outside itself, so a link register that points into
 * another module is its caller's.
 */
u64 caller_of_vdso(struct unwinder *unwinder, const struct sample_context *context,
                   const struct arch *arch, u64 pc, u64 link)
{
	const struct module *own = space_cache_find(unwinder->spaces, context->user, pc)->module;
	u64 caller = plain_return_address(unwinder, context, arch, link);
	const struct module *other =
		space_cache_find(unwinder->spaces, context->user, caller - 1)->module;

	return own && own->kind == MODULE_VDSO && other && other != own ? caller : 0;
}

static bool return_by_link_register(struct unwind_state *state)
{
	struct rule rule;

	arch_rule_at_entry(state->arch, &rule);
	return state->arch->has_link_register && apply_rule(state, &rule);
}

static bool guess_step(struct unwind_state *state, bool is_exact)
{
	const struct arch *arch = state->arch;
	struct registers before = state->registers;
	u64 link, caller = 0;

	if (is_exact && arch->has_link_register &&
	    register_read(&before, arch->return_register, &link))
		caller = caller_of_vdso(state->unwinder, state->context, arch, before.pc, link);
	bool followed = follow_frame_pointer(state);

	if (!caller || (followed && state->registers.pc == caller))
		return followed;
	state->registers = before;
	if (!return_by_link_register(state))
		return false;
	state->lost_stack_pointer = true;
	return true;
}

static bool returns_after_call(const struct unwind_state *state)
{
	u64 pc = state->registers.pc;
	struct mapping mapping =
		*space_cache_find(state->unwinder->spaces, state->context->user, pc - 1);
	const struct candidate *files =
		mapping.module ? rule_cache_binding(&state->unwinder->rules, mapping.module)->chosen
			       : NULL;
	u64 address;

	if (!files || !files->code)
		return mapping.module;
	struct code_image image = elf_code_image(&files->code->elf);

	return state->arch->call_ends_at &&
	       candidate_address(files, mapping.module, pc - 1 + mapping.bias, &address) &&
	       state->arch->call_ends_at(&image, address + 1);
}

/* An interrupted function may not have saved its link register yet, or may have restored it. */
static bool apply_inexact_rule(struct unwind_state *state, const struct rule *rule, bool is_exact)
{
	struct registers before = state->registers;

	if (!(is_exact && rule->trust == RULE_GUESSED_FOR_CALLERS) && apply_rule(state, rule) &&
	    (rule->is_signal_frame || returns_after_call(state)))
		return true;
	state->registers = before;
	return is_exact && !state->stack.missed && return_by_link_register(state) &&
	       returns_after_call(state) &&
	       state->registers.pc - before.pc + LONGEST_FUNCTION > 2 * LONGEST_FUNCTION;
}

/*
 * A leaf may have kept its caller's frame pointer in a register that the sample lacks. Unless that
 * caller used alloca, its stack pointer has the same value.
 */
static bool restore_frame_pointer(struct unwind_state *state, const struct rule *rule)
{
	u64 *values = state->registers.values, stack_pointer = values[state->arch->stack_pointer];

	if (!state->arch->may_lose_frame_pointer || rule->kind != RULE_STEP ||
	    rule->cfa.how != RECOVER_FROM_REGISTER ||
	    values[rule->cfa.source] - stack_pointer < LARGEST_STACK)
		return false;
	values[rule->cfa.source] = stack_pointer;
	return true;
}

static bool take_step(struct unwind_state *state, const struct rule *rule, bool is_exact)
{
	if (rule->kind == RULE_UNKNOWN)
		return guess_step(state, is_exact);
	if (rule->trust == RULE_EXACT || (rule->trust == RULE_EXACT_AT_CALLS && !is_exact))
		return apply_rule(state, rule);
	return apply_inexact_rule(state, rule, is_exact);
}

static enum walk_end why_step_failed(const struct unwind_state *state)
{
	const struct stack_copy *stack = &state->stack;

	if (stack->missed < stack->start || stack->missed - stack->start > LARGEST_STACK)
		return WALK_NO_RULE;
	/* A record has room for a little less than the largest size that perf accepts. */
	u64 asked_for = MIN(state->context->event->stack_bytes, UINT16_MAX - 2 * KIB);

	return stack->missed - stack->start + stack->word_size > asked_for ? WALK_STACK_SHORT
	                                                                   : WALK_STACK_UNREAD;
}

void unwind_start(struct unwind_state *state, const struct register_layout *layout)
{
	const struct sample *sample = state->context->sample;
	const struct arch *arch = layout->arch;
	struct registers *registers = &state->registers;

	registers->known = layout->known;
	registers->pc = sampled_pc(layout, sample);
	for (unsigned number = 0; number < arch->register_count; number++)
		registers->values[number] =
			layout->known >> number & 1 ? sampled_register(layout, sample, number) : 0;
	state->arch = arch;
	state->stack = (struct stack_copy){sample->stack, registers->values[arch->stack_pointer],
	                                   arch->word_size, sample->swap, 0};
	state->lost_stack_pointer = state->has_stale_registers = false;
}

bool unwind_step(struct unwind_state *state, const struct rule *rule, unsigned *flags,
                 struct walk *walk)
{
	bool is_exact = !(*flags & FRAME_IS_CALLER);
	u64 pc = state->registers.pc;
	u64 stack_pointer = state->registers.values[state->arch->stack_pointer];
	bool guesses = rule->kind == RULE_UNKNOWN || rule->trust >= RULE_GUESSED ||
	               restore_frame_pointer(state, rule);

	state->stack.missed = 0;
	if (rule->kind == RULE_OUTERMOST || rule->kind == RULE_NO_FILE) {
		walk->end = rule->kind == RULE_OUTERMOST ? WALK_WHOLE : WALK_NO_FILE;
		return false;
	}
	if (!take_step(state, rule, is_exact)) {
		walk->end = why_step_failed(state);
		return false;
	}
	u64 new_stack_pointer = state->registers.values[state->arch->stack_pointer];

	walk->guessed |= guesses;
	*flags = FRAME_UNWOUND;
	if (!rule->is_signal_frame)
		*flags |= FRAME_IS_CALLER;
	if (walk->guessed)
		*flags |= FRAME_DOUBTFUL;
	walk->end = state->registers.pc ? WALK_NO_RULE : WALK_WHOLE;
	bool may_lack_frame =
		is_exact || (state->arch->callers_may_lack_frames && state->registers.pc != pc);

	/* A signal may come from another stack. */
	return state->registers.pc && (new_stack_pointer > stack_pointer || rule->is_signal_frame ||
	                               (new_stack_pointer == stack_pointer && may_lack_frame));
}
