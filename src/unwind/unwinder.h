/* Unwinds the copy of the user stack that a sample of --call-graph dwarf holds. For one thread. */
#pragma once

#include "unwind/register_layout.h"
#include "unwind/rule_cache.h"
#include "unwind/walk.h"

struct unwinder {
	const struct capture *capture;
	struct space_cache *spaces;
	struct rule_cache rules;
	struct register_layout layout;  /* the last that was needed */
	struct head_start *head_starts; /* null until the first is given */
};

/* Valid until the next call. */
static inline const struct register_layout *register_layout_of(struct unwinder *unwinder,
                                                               const struct sample_context *context)
{
	const struct arch *arch = arch_for_task(unwinder->capture->arch,
	                                        context->sample->registers_abi & REGS_32_BIT);

	if (unwinder->layout.event != context->event || unwinder->layout.arch != arch)
		unwinder->layout = register_layout_make(context->event, arch);
	return &unwinder->layout;
}

/* Null if no code is mapped at the user address. */
const struct rule *unwinder_rule_at(struct unwinder *unwinder, const struct sample_context *context,
                                    u64 address);
/* Appends at most `most_frames` user frames to the walk. The sample must have registers. */
void unwinder_unwind(struct unwinder *unwinder, const struct sample_context *context,
                     u32 most_frames, struct walk *walk);
/*
 * The caller of a leaf that still has it in the link register, as a return address; else 0. It is
 * not certain if the leaf's binary is missing.
 */
u64 unwinder_caller_of_leaf(struct unwinder *unwinder, const struct sample_context *context,
                            u64 leaf, bool *is_certain);
