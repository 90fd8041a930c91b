/* Unwinds the copy of the user stack that a sample of --call-graph dwarf holds. For one thread. */
#pragma once

#include "unwind/abi.h"
#include "unwind/walk.h"

#define RULE_CACHE_SLOTS 16384

struct unwinder {
	const struct capture *capture;
	struct resolver *resolver;
	struct space_cache *spaces;
	VEC(const struct binding *) bindings; /* by the module's index */
	struct cached_rule {
		u64 offset;
		const struct module *module;
		const struct rule *rule;
	} * rules;
};

void unwinder_release(struct unwinder *unwinder);

/* Appends at most `most_frames` user frames to the walk. */
void unwinder_unwind(struct unwinder *unwinder, const struct scene *scene, u32 most_frames,
                     struct walk *walk);
/* The caller of a leaf that still has it in the link register, as a return address; else 0. */
u64 unwinder_caller_of_leaf(struct unwinder *unwinder, const struct scene *scene, u64 leaf);
