#include "unwind/jit_rule.h"

#include "unwind/eh_frame.h"

bool jit_rule_at(const struct unwind_state *state, u64 address, struct rule *rule)
{
	const struct sample_context *context = state->context;
	const struct module *module =
		space_cache_find(state->unwinder->spaces, context->user, address)->module;

	if (!module || module->kind != MODULE_JIT || state->arch->frame_pointer == NO_REGISTER)
		return false;
	const struct candidate *files = rule_cache_binding(&state->unwinder->rules, module)->chosen;

	if (!files || !files->table->jit.eh_frames.count)
		return false;
	const struct jit_code *code = &files->table->jit;
	bool is_timed = context->event->sample_type & SAMPLE_TIME &&
	                context->event->clock == EVENT_CLOCK_MONOTONIC && !code->counts_cycles;
	u32 index = jit_find(code, address, is_timed ? context->sample->time : UINT64_MAX);

	if (index == NO_ID || !code->functions.items[index].eh_frame)
		return false;
	const struct jit_function *function = &code->functions.items[index];
	struct cursor frame =
		cursor_over(code->eh_frames.items[function->eh_frame - 1], code->swap);

	return eh_frame_rule_of_function(frame, state->arch, address - function->start, rule);
}
