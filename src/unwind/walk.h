/* Turns a sample into the addresses of its frames, and the reason why there are no more. */
#pragma once

#include "base/limits.h"
#include "machine/space_cache.h"
#include "perfdata/sample.h"
#include "symbols/resolver.h"

enum walk_end {
	WALK_WHOLE,
	WALK_CHAIN_END,    /* the kernel's walk of frame pointers stopped, which proves nothing */
	WALK_AT_LIMIT,     /* as long as a limit of the kernel or the CPU might allow */
	WALK_STACK_SHORT,  /* the caller lies beyond the size that was asked for */
	WALK_STACK_UNREAD, /* the kernel copied less than that */
	WALK_NO_FILE,
	WALK_NO_RULE,
	WALK_NO_USER_CHAIN, /* a deferred chain never came */
	WALK_END_COUNT,
};

enum frame_flag {
	FRAME_IN_KERNEL = 1 << 0,
	FRAME_FOREIGN = 1 << 1,   /* in a hypervisor or guest */
	FRAME_IS_CALLER = 1 << 2, /* the address is a return address less one */
	FRAME_UNWOUND = 1 << 3,
	FRAME_DOUBTFUL = 1 << 4, /* found by a means that may also find junk */
	FRAME_POSSIBLE =
		1 << 5, /* only the missing binary of its callee can tell if it is a frame */
};

#define FRAME_FLAG_BITS 6
#define WALKS_AT_ONCE 32

/* Leaf first. */
struct walk {
	u32 depth;
	enum walk_end end;
	u32 recorded_depth; /* what a limit would apply to; 0 if the capture states the limit */
	bool guessed;       /* frame pointers stood in for missing rules */
	u64 addresses[LIMIT_STACK_DEPTH];
	u8 flags[LIMIT_STACK_DEPTH];
	/* Of the unwound frames, which are the outermost. They stay in place if the leaf is
	 * changed. */
	u32 unwound_count, unwound_end;
	u64 stack_pointers[LIMIT_STACK_DEPTH];
};

/* A sample, and the address spaces as they were at its time. */
struct sample_context {
	const struct event *event;
	const struct sample *sample;
	const struct space *user, *kernel;
	const struct module *kernel_image;
	struct bytes deferred_chain;
	bool wants_possible_caller;
	const struct head_start *head_start; /* null unless stack_builder_prepare() gave one */
};

/* Builds walks from recorded chains, the LBR or the unwinder's frames. For one thread. */
struct stack_builder;

/* With `like_perf`, it makes no repair that perf does not make and stops where perf does. */
struct stack_builder *stack_builder_create(const struct capture *capture, struct resolver *resolver,
                                           struct space_cache *spaces, bool like_perf);
void stack_builder_destroy(struct stack_builder *builder);
/* Speeds up at most WALKS_AT_ONCE walks, which must be built before the next call. */
void stack_builder_prepare(struct stack_builder *builder, struct sample_context *contexts,
                           size_t count);
/* Valid until the next call. */
const struct walk *stack_builder_build(struct stack_builder *builder,
                                       const struct sample_context *context);

static inline void walk_push(struct walk *walk, u64 address, unsigned flags)
{
	walk->addresses[walk->depth] = address;
	walk->flags[walk->depth++] = (u8)flags;
}
