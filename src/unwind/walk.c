#include "unwind/walk.h"

#include "unwind/head_start.h"
#include "unwind/precise.h"
#include "unwind/stray_entries.h"

/* No record holds more entries than this, so two chains and a link register always fit. */
#define LONGEST_CHAIN (UINT16_MAX / sizeof(u64) - 1)
_Static_assert(2 * LONGEST_CHAIN + 2 <= LIMIT_STACK_DEPTH, "a walk must hold two chains");

struct stack_builder {
	struct unwinder unwinder;
	bool like_perf;
	u64 mode_bit;
	unsigned caller_flags; /* for the callers in recorded chains */
	u64 caller_distance;   /* from such an entry back into its call */
	u32 first_user;        /* in the walk, or NO_ID */
	u64 *repaired_chain;   /* null unless stray entries are dropped */
	struct walk walk;
};

struct stack_builder *stack_builder_create(const struct capture *capture, struct resolver *resolver,
                                           struct space_cache *spaces, bool like_perf)
{
	struct stack_builder *builder = NEW(struct stack_builder);

	builder->unwinder =
		(struct unwinder){.capture = capture, .rules.resolver = resolver, .spaces = spaces};
	builder->like_perf = like_perf;
	if (!like_perf)
		builder->mode_bit =
			capture->arch->mode_bit | arch_for_task(capture->arch, true)->mode_bit;
	builder->caller_flags = FRAME_IS_CALLER;
	if (capture->arch->chains_are_unreliable)
		builder->caller_flags |= FRAME_DOUBTFUL;
	/* simpleperf has moved its entries into the calls already, and some are in bytecode. */
	builder->caller_distance = !capture->simpleperf.is_recorder;
	if (capture->simpleperf.is_recorder)
		builder->caller_flags = 0;
	if (capture->arch->chain_has_stray_entries && !like_perf)
		builder->repaired_chain = NEW_ARRAY(u64, LONGEST_CHAIN + 1);
	return builder;
}

void stack_builder_destroy(struct stack_builder *builder)
{
	if (!builder)
		return;
	rule_cache_release(&builder->unwinder.rules);
	free(builder->unwinder.head_starts);
	free(builder->repaired_chain);
	free(builder);
}

/* False at a marker that makes perf discard the chain. */
static bool add_entries(struct stack_builder *builder, struct bytes chain, bool swap)
{
	struct walk *walk = &builder->walk;
	unsigned caller_flags = builder->caller_flags;
	unsigned context = 0, flags = 0;
	u64 keep = ~builder->mode_bit, back = 0;
	u32 depth = walk->depth;

	for (const u8 *at = chain.data, *end = at + chain.size; at < end; at += sizeof(u64)) {
		u64 entry = load_u64(at, swap);

		if (entry < CHAIN_FIRST_MARKER) {
			walk->addresses[depth] = (entry & keep) - back;
			walk->flags[depth++] = (u8)flags;
			flags = context | caller_flags;
			back = builder->caller_distance;
			continue;
		}
		if (entry == CHAIN_USER_DEFERRED)
			break;
		if (entry != CHAIN_USER && entry != CHAIN_KERNEL && entry != CHAIN_HYPERVISOR &&
		    builder->like_perf)
			return false;
		if (entry == CHAIN_USER) {
			builder->first_user = depth;
			context = 0;
		} else {
			context = entry == CHAIN_KERNEL ? FRAME_IN_KERNEL : FRAME_FOREIGN;
		}
		flags = context;
		back = 0;
	}
	walk->recorded_depth = depth - walk->depth;
	walk->depth = depth;
	return true;
}

static bool add_chain(struct stack_builder *builder, const struct sample_context *context,
                      struct bytes chain)
{
	u64 *repaired = builder->repaired_chain;

	if (!repaired)
		return add_entries(builder, chain, context->sample->swap);
	size_t count = drop_stray_entries(&builder->unwinder, context, chain, repaired);

	add_entries(builder, (struct bytes){(const u8 *)repaired, count * sizeof(u64)}, false);
	/* The kernel counted them against its limit. */
	builder->walk.recorded_depth += (u32)(chain.size / sizeof(u64) - count);
	return true;
}

static void add_sampled_address(struct walk *walk, const struct sample *sample)
{
	unsigned mode = sample->misc & MISC_MODE_MASK;

	if (mode == MISC_KERNEL)
		walk_push(walk, sample->ip, FRAME_IN_KERNEL);
	else
		walk_push(walk, sample->ip, mode == MISC_HYPERVISOR ? FRAME_FOREIGN : 0);
}

/* The host's kernel does not walk a guest's stack, and the registers that it saves are its own. */
static void add_guest_frames(struct walk *walk, const struct sample *sample)
{
	bool in_kernel = (sample->misc & MISC_MODE_MASK) == MISC_GUEST_KERNEL;

	if (sample->ip != GUEST_MARKER_ADDRESS)
		walk_push(walk, sample->ip, in_kernel ? FRAME_IN_KERNEL : FRAME_FOREIGN);
	walk_push(walk, GUEST_MARKER_ADDRESS, FRAME_IN_KERNEL);
}

/* The CPU's record of calls replaces the user part of the chain. Its entries are call sites. */
static void use_branch_stack(struct stack_builder *builder, const struct sample_context *context)
{
	const struct sample *sample = context->sample;
	struct walk *walk = &builder->walk;
	u32 count = (u32)(sample->branches.size / BRANCH_ENTRY_BYTES);

	if (builder->first_user == NO_ID || !count)
		return;
	/* perf shows the start of the function last called; the sampled address says more. */
	walk->depth = MIN(walk->depth, builder->first_user + !builder->like_perf);
	if (walk->depth == builder->first_user)
		walk_push(walk, load_u64(sample->branches.data + sizeof(u64), sample->swap), 0);
	for (size_t at = 0; at < sample->branches.size; at += BRANCH_ENTRY_BYTES)
		walk_push(walk, load_u64(sample->branches.data + at, sample->swap), 0);
	u32 limit = context->event->lbr_depth;
	bool is_usual_limit = count == 8 || count == 16 || count == 32;

	walk->recorded_depth = limit ? 0 : count;
	if (limit ? count >= limit : is_usual_limit)
		walk->end = WALK_AT_LIMIT;
}

/* Not where a later step would take it for a frame. */
static bool keeps_possible_caller(const struct stack_builder *builder,
                                  const struct sample_context *context)
{
	return context->wants_possible_caller && !(context->sample->misc & MISC_EXACT_IP) &&
	       !(builder->like_perf && builder->walk.depth >= DEFAULT_MAX_STACK);
}

static void insert_caller_of_leaf(struct stack_builder *builder,
                                  const struct sample_context *context)
{
	struct walk *walk = &builder->walk;

	if (builder->first_user >= walk->depth)
		return;
	u32 at = builder->first_user + 1;
	bool is_certain;
	u64 caller = unwinder_caller_of_leaf(&builder->unwinder, context, walk->addresses[at - 1],
	                                     &is_certain);

	if (!is_certain && !keeps_possible_caller(builder, context))
		return;
	if (!caller || (at < walk->depth && walk->addresses[at] == caller - 1))
		return;
	memmove(walk->addresses + at + 1, walk->addresses + at, (walk->depth - at) * sizeof(u64));
	memmove(walk->flags + at + 1, walk->flags + at, walk->depth - at);
	walk->addresses[at] = caller - 1;
	walk->flags[at] = FRAME_IS_CALLER | FRAME_UNWOUND;
	if (!is_certain)
		walk->flags[at] |= FRAME_POSSIBLE | FRAME_DOUBTFUL;
	walk->depth++;
}

static void finish_frame_pointer_walk(struct stack_builder *builder,
                                      const struct sample_context *context)
{
	struct walk *walk = &builder->walk;
	const struct arch *arch = builder->unwinder.capture->arch;
	u32 limit = context->event->max_stack;
	u64 cookie;

	if (context->deferred_chain.data) {
		builder->first_user = walk->depth;
		add_chain(builder, context, context->deferred_chain);
	}
	if (limit ? walk->recorded_depth == limit : walk->recorded_depth >= DEFAULT_MAX_STACK)
		walk->end = WALK_AT_LIMIT;
	else if (builder->first_user < walk->depth)
		walk->end = WALK_CHAIN_END;
	else if (!context->deferred_chain.data && sample_is_deferred(context->sample, &cookie))
		walk->end = WALK_NO_USER_CHAIN;
	if (limit)
		walk->recorded_depth = 0;
	if (arch->chain_lacks_leaf_caller)
		insert_caller_of_leaf(builder, context);
}

static void add_unwound_frames(struct stack_builder *builder, const struct sample_context *context)
{
	struct walk *walk = &builder->walk;

	/* A kernel thread has no user registers. */
	if (!context->sample->registers.size ||
	    (builder->like_perf && !context->sample->stack.size))
		return;
	/* With no stack at all, a kernel stack says more than the one user frame that it would hang
	 * from. */
	if (!context->sample->stack.size && walk->depth) {
		walk->end = WALK_STACK_UNREAD;
		return;
	}
	walk->depth = MIN(walk->depth, builder->first_user);
	unwinder_unwind(&builder->unwinder, context,
	                builder->like_perf ? DEFAULT_MAX_STACK : LIMIT_STACK_DEPTH - walk->depth,
	                walk);
}

void stack_builder_prepare(struct stack_builder *builder, struct sample_context *contexts,
                           size_t count)
{
	builder->unwinder.rules.kernel_image = contexts->kernel_image;
	give_head_starts(&builder->unwinder, contexts, count);
}

const struct walk *stack_builder_build(struct stack_builder *builder,
                                       const struct sample_context *context)
{
	const struct sample *sample = context->sample;
	enum stack_method method = event_stack_method(context->event);
	struct walk *walk = &builder->walk;

	walk->depth = walk->recorded_depth = walk->unwound_count = 0;
	walk->end = WALK_WHOLE;
	walk->guessed = false;
	builder->first_user = NO_ID;
	builder->unwinder.rules.kernel_image = context->kernel_image;
	if (misc_is_guest(sample->misc)) {
		add_guest_frames(walk, sample);
		return walk;
	}
	if (sample->chain.size && !add_chain(builder, context, sample->chain))
		return walk;
	if (method == STACKS_FRAME_POINTER)
		finish_frame_pointer_walk(builder, context);
	else if (method == STACKS_LBR)
		use_branch_stack(builder, context);
	if (builder->like_perf)
		walk->depth = MIN(walk->depth, DEFAULT_MAX_STACK);
	if (method == STACKS_DWARF)
		add_unwound_frames(builder, context);
	if (!walk->depth && context->event->sample_type & SAMPLE_IP &&
	    (method == STACKS_NONE || !builder->like_perf))
		add_sampled_address(walk, sample);
	else if (sample->misc & MISC_EXACT_IP && context->event->sample_type & SAMPLE_IP &&
	         !builder->like_perf)
		precise_correct_leaf(&builder->unwinder, context, walk);
	return walk;
}
