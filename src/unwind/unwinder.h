/* Unwinds the copy of the user stack that a sample of --call-graph dwarf holds. For one thread. */
#pragma once

#include "unwind/rule_cache.h"
#include "unwind/walk.h"

struct unwinder {
	const struct capture *capture;
	struct space_cache *spaces;
	struct rule_cache rules;
	u64 reach; /* how much of their stacks the last few walks read */
};

void unwinder_prefetch(const struct unwinder *unwinder, const struct sample *sample,
                       const struct space *user);
/* Null if no code is mapped at the user address. */
const struct rule *unwinder_rule_at(struct unwinder *unwinder, const struct sample_context *context,
                                    u64 address);
/* Appends at most `most_frames` user frames to the walk. */
void unwinder_unwind(struct unwinder *unwinder, const struct sample_context *context,
                     u32 most_frames, struct walk *walk);
/*
 * The caller of a leaf that still has it in the link register, as a return address; else 0. It is
 * not certain if the leaf's binary is missing.
 */
u64 unwinder_caller_of_leaf(struct unwinder *unwinder, const struct sample_context *context,
                            u64 leaf, bool *is_certain);
