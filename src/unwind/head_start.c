#include "unwind/head_start.h"

static ALWAYS_INLINE void prefetch_rule(struct unwinder *unwinder, struct plain_walk *walk)
{
	plain_walk_find_mapping(unwinder, walk);
	if (walk->mapping.module)
		prefetch(rule_cache_set(&unwinder->rules, walk->mapping.module,
		                        walk->address + walk->mapping.bias));
}

static ALWAYS_INLINE void prefetch_saved_registers(struct unwinder *unwinder,
                                                   struct plain_walk *walk)
{
	const struct stack_copy *stack = &walk->stack;

	plain_walk_find_rule(unwinder, walk);
	u64 return_at = walk->cfa + (u64)walk->rule.return_offset - stack->start;
	u64 frame_at = walk->cfa + (u64)walk->rule.frame_offset - stack->start;

	prefetch_once(stack->bytes.data + MIN(return_at, stack->bytes.size), 1);
	prefetch_once(stack->bytes.data + MIN(frame_at, stack->bytes.size), 1);
}

static bool begin(struct unwinder *unwinder, const struct sample_context *context,
                  struct head_start *start)
{
	const struct sample *sample = context->sample;
	const struct register_layout *layout = register_layout_of(unwinder, context);
	const struct arch *arch = layout->arch;

	if (!layout->can_start || arch->frame_pointer == NO_REGISTER ||
	    !(layout->known >> arch->frame_pointer & 1))
		return false;
	u64 pc = sampled_pc(layout, sample);
	u64 stack_pointer = sampled_register(layout, sample, arch->stack_pointer);

	start->depth = 0;
	start->next =
		(struct plain_walk){context,
	                            arch,
	                            {sample->stack, stack_pointer, arch->word_size, sample->swap},
	                            pc,
	                            stack_pointer,
	                            sampled_register(layout, sample, arch->frame_pointer),
	                            .address = pc};
	prefetch_rule(unwinder, &start->next);
	return true;
}

static ALWAYS_INLINE bool advance(struct unwinder *unwinder, struct head_start *start)
{
	start->frames[start->depth].address = start->next.address;
	start->frames[start->depth].stack_pointer = start->next.stack_pointer;
	if (!plain_walk_apply_rule(unwinder, &start->next))
		return false;
	prefetch_rule(unwinder, &start->next);
	return ++start->depth < HEAD_START_FRAMES;
}

static bool has_stack_copy(const struct sample *sample)
{
	return sample->stack.size && sample->registers.size;
}

void give_head_starts(struct unwinder *unwinder, struct sample_context *contexts, size_t count)
{
	struct head_start *moving[WALKS_AT_ONCE];
	size_t moving_count = 0;

	for (size_t i = 0; i < count; i++) {
		if (!has_stack_copy(contexts[i].sample) ||
		    misc_is_guest(contexts[i].sample->misc) ||
		    event_stack_method(contexts[i].event) != STACKS_DWARF)
			continue;
		if (!unwinder->head_starts)
			unwinder->head_starts = NEW_ARRAY(struct head_start, WALKS_AT_ONCE);
		if (begin(unwinder, &contexts[i], &unwinder->head_starts[i]))
			contexts[i].head_start = moving[moving_count++] = &unwinder->head_starts[i];
	}
	while (moving_count) {
		size_t kept = 0;

		for (size_t i = 0; i < moving_count; i++)
			prefetch_saved_registers(unwinder, &moving[i]->next);
		for (size_t i = 0; i < moving_count; i++)
			if (advance(unwinder, moving[i]))
				moving[kept++] = moving[i];
		moving_count = kept;
	}
}
