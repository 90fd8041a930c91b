/* The part of a walk that needs only plain rules, which is nearly all of most walks. */
#pragma once

#include "unwind/step.h"

/* The frame that is next to be added. A step is the three functions below, in their order. */
struct plain_walk {
	const struct sample_context *context;
	const struct arch *arch;
	struct stack_copy stack;
	u64 pc, stack_pointer, frame_pointer;
	u64 address; /* the pc, or for a caller the byte before it */
	struct mapping mapping;
	struct plain_rule rule;
	u64 cfa;
};

static ALWAYS_INLINE void plain_walk_find_mapping(struct unwinder *unwinder,
                                                  struct plain_walk *walk)
{
	if (walk->address - walk->mapping.start >= walk->mapping.end - walk->mapping.start)
		walk->mapping =
			*space_cache_find(unwinder->spaces, walk->context->user, walk->address);
}

static ALWAYS_INLINE void plain_walk_find_rule(struct unwinder *unwinder, struct plain_walk *walk)
{
	struct plain_rule rule = {0};

	if (walk->mapping.module)
		rule = rule_cache_find_plain(&unwinder->rules, walk->mapping.module,
		                             walk->address + walk->mapping.bias);
	walk->rule = rule;
	walk->cfa = (rule.from_frame_pointer ? walk->frame_pointer : walk->stack_pointer) +
	            rule.cfa_offset;
}

/* Moves on to the caller. False, and it stays, if that takes more than a plain rule. */
static ALWAYS_INLINE bool plain_walk_apply_rule(struct unwinder *unwinder, struct plain_walk *walk)
{
	struct plain_rule rule = walk->rule;
	u64 pc, cfa = walk->cfa, frame_pointer = walk->frame_pointer;

	if (!rule.return_offset || cfa <= walk->stack_pointer ||
	    !stack_read(&walk->stack, cfa + (u64)rule.return_offset, &pc) ||
	    (rule.frame_offset &&
	     !stack_read(&walk->stack, cfa + (u64)rule.frame_offset, &frame_pointer)))
		return false;
	if (walk->arch->signs_pointers)
		pc = plain_return_address(unwinder, walk->context, walk->arch, pc);
	if (!pc)
		return false;
	walk->pc = pc;
	walk->address = pc - 1;
	walk->stack_pointer = cfa;
	walk->frame_pointer = frame_pointer;
	return true;
}
