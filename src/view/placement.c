#include "view/placement.h"

#include "view/stack_filter.h"
#include "view/wakers.h"

#define TOTALS_AHEAD 6

/* What surrounds the stacks of one context. */
struct context_frames {
	u32 root; /* a frame, or NO_ID */
	struct frame_run leaves;
	u8 matches;
};

/* Where a stack was placed last. */
struct placed_stack {
	u32 top_plus_one; /* the node that it hung under */
	u32 node;
};

struct placement {
	struct labeller *labeller;
	const struct selection *selection;
	struct tree *tree;
	bool has_filter;
	struct stack_filter filter;
	struct context_frames *contexts;
	struct placed_stack *stacks;
	u32 cut_marker; /* a frame; NO_ID until it is needed */
	id_vec path;
};

static const struct context_frames *frames_of_context(struct placement *placement, u32 id,
                                                      bool is_waker_cut)
{
	const struct context *context = &placement->labeller->profile->contexts.rows.items[id];
	struct context_frames *frames = &placement->contexts[id];

	if (frames->leaves.is_known)
		return frames;
	frames->root = root_frame(placement->labeller, context);
	frames->leaves = leaf_frames(placement->labeller, placement->selection, context);
	if (placement->selection->query->by_waker)
		frames->leaves =
			waker_frames(placement->labeller, context, frames->leaves, is_waker_cut);
	if (placement->has_filter)
		frames->matches = stack_filter_match_context(&placement->filter, context,
		                                             frames->root, frames->leaves);
	return frames;
}

/* So that an error can say what there was, if the rules leave nothing. */
static void note_dropped(struct labeller *labeller, u32 id, u64 weight)
{
	const struct stack *stack = &labeller->profile->stacks.items[id];
	u64_vec *weights = &labeller->view->dropped_by_leaf;

	if (stack_is_root(stack))
		return;
	struct frame_run run = frames_of_location(labeller, stack->location);

	if (!run.count)
		return;
	u32 leaf = labeller->frames.items[run.first + run.count - 1];

	vec_extend_to(weights, (size_t)leaf + 1);
	weights->items[leaf] = saturating_add(weights->items[leaf], weight);
}

/* The node that the stack of a total hangs under, or NO_ID if the rules drop it. */
static u32 place_top(struct placement *placement, const struct selected_total *selected)
{
	struct labeller *labeller = placement->labeller;
	const struct total *total = &labeller->profile->totals.items[selected->total];
	const struct context_frames *frames =
		frames_of_context(placement, total->context, selected->is_waker_cut);
	bool has_marker = selected->is_cut && !labeller->options->hides_cut_marker;
	u32 node = ROOT;

	if (placement->has_filter &&
	    !stack_filter_keeps(&placement->filter, frames->matches, total->stack, has_marker)) {
		note_dropped(labeller, total->stack, selected->amount.weight);
		return NO_ID;
	}
	if (frames->root != NO_ID)
		node = tree_child(placement->tree, node, frames->root);
	if (!has_marker || labeller->options->detail == BY_THREAD)
		return node;
	if (placement->cut_marker == NO_ID)
		placement->cut_marker =
			view_plain_frame(labeller->view, bytes_of(TRUNCATED_NAME), FRAME_MARKER);
	return tree_child(placement->tree, node, placement->cut_marker);
}

static inline u32 place_frames(struct placement *placement, u32 node, struct frame_run run)
{
	const u32 *frames = placement->labeller->frames.items;

	for (u32 i = run.first; i < run.first + run.count; i++)
		node = tree_child(placement->tree, node, frames[i]);
	return node;
}

/* For options and sources under which a location does not simply add its frames. */
static u32 place_reshaped_location(struct placement *placement, u32 node, const struct stack *stack)
{
	struct labeller *labeller = placement->labeller;
	const struct profile *profile = labeller->profile;
	const struct view_options *options = labeller->options;
	bool is_thread = profile->source.root_is_frame &&
	                 stack_is_root(&profile->stacks.items[stack->parent]);

	if (is_thread && options->root == ROOT_NONE)
		return node;
	if (options->detail == BY_THREAD && !is_thread)
		return node;
	struct frame_run run = frames_of_location(labeller, stack->location);

	if (options->detail == BY_MODULE && run.count &&
	    placement->tree->nodes.items[node].item == labeller->frames.items[run.first])
		return node;
	return place_frames(placement, node, run);
}

static bool reshapes_locations(const struct labeller *labeller)
{
	enum frame_detail detail = labeller->options->detail;

	return labeller->profile->source.root_is_frame || detail == BY_THREAD ||
	       detail == BY_MODULE;
}

static u32 place_stack(struct placement *placement, u32 top, u32 id)
{
	struct labeller *labeller = placement->labeller;
	const struct stack *stacks = labeller->profile->stacks.items;
	bool is_reshaped = reshapes_locations(labeller);
	id_vec *path = &placement->path;

	for (; placement->stacks[id].top_plus_one != top + 1 && !stack_is_root(&stacks[id]);
	     id = stacks[id].parent)
		vec_push(path, id);
	u32 node = stack_is_root(&stacks[id]) ? top : placement->stacks[id].node;

	while (path->count) {
		id = path->items[--path->count];
		if (is_reshaped)
			node = place_reshaped_location(placement, node, &stacks[id]);
		else
			node = place_frames(placement, node,
			                    frames_of_location(labeller, stacks[id].location));
		placement->stacks[id] = (struct placed_stack){top + 1, node};
	}
	return node;
}

/* A sample that the options leave no frame still needs one. */
static u32 place_empty_stack(struct placement *placement, const struct stack *stack)
{
	struct labeller *labeller = placement->labeller;
	const struct profile *profile = labeller->profile;

	/* A lone frame of folded text is more likely a function than a thread. */
	if (profile->source.root_is_frame && !stack_is_root(stack) &&
	    stack_is_root(&profile->stacks.items[stack->parent])) {
		struct frame_run run = frames_of_location(labeller, stack->location);

		if (run.count)
			return place_frames(placement, ROOT, run);
	}
	return tree_child(placement->tree, ROOT,
	                  view_plain_frame(labeller->view, bytes_of("[unknown]"), CODE_PROGRAM));
}

static u32 place_total(struct placement *placement, u32 top, const struct total *total)
{
	const struct profile *profile = placement->labeller->profile;
	u32 node = place_stack(placement, top, total->stack);

	node = place_frames(placement, node, placement->contexts[total->context].leaves);
	if (node == ROOT)
		return place_empty_stack(placement, &profile->stacks.items[total->stack]);
	return node;
}

/*
 * The stacks that are new in a total lie right after those of the total before, and the first of
 * them has a parent that can be anywhere. So can that one's node.
 */
static void fetch_ahead(const struct placement *placement, const struct keyed *order, size_t left)
{
	const struct profile *profile = placement->labeller->profile;
	const struct stack *stacks = profile->stacks.items;
	u32 firsts[3];

	for (size_t stage = 0; stage < COUNT_OF(firsts); stage++) {
		if ((stage + 1) * TOTALS_AHEAD >= left)
			return;
		firsts[stage] =
			profile->totals.items[order[(stage + 1) * TOTALS_AHEAD].value].stack + 1;
		if (firsts[stage] >= profile->stacks.count || stack_is_root(&stacks[firsts[stage]]))
			return;
	}
	const struct stack *near = &stacks[firsts[0]];
	struct frame_run run = placement->labeller->of_locations[near->location];

	prefetch(&placement->stacks[stacks[firsts[2]].parent]);
	prefetch(&stacks[stacks[firsts[2]].parent]);
	prefetch(&placement->tree->nodes.items[placement->stacks[stacks[firsts[1]].parent].node]);
	if (run.count)
		tree_prefetch_child(placement->tree, placement->stacks[near->parent].node,
		                    placement->labeller->frames.items[run.first]);
}

/* In the order of their table, which is much faster than as the stacks come to them. */
static void label_used_locations(struct labeller *labeller, const keyed_vec *totals)
{
	const struct profile *profile = labeller->profile;
	SCOPED(memory) bool *uses_stack = NEW_ARRAY(bool, profile->stacks.count);
	SCOPED(memory) bool *uses_location = NEW_ARRAY(bool, profile->locations.count);

	vec_each(total, totals)
		uses_stack[profile->totals.items[total->value].stack] = true;
	for (size_t id = profile->stacks.count; --id;) {
		const struct stack *stack = &profile->stacks.items[id];

		if (uses_stack[id] && !stack_is_root(stack))
			uses_stack[stack->parent] = uses_location[stack->location] = true;
	}
	for (u32 id = 0; id < profile->locations.count; id++)
		if (uses_location[id])
			frames_of_location(labeller, id);
}

u32 *place_totals(struct labeller *labeller, const struct selection *selection)
{
	const struct profile *profile = labeller->profile;
	struct placement placement = {
		labeller,
		selection,
		&labeller->view->tree,
		rules_have_filters(labeller->options->rules),
		.contexts = NEW_ARRAY(struct context_frames, profile->contexts.rows.count),
		.stacks = NEW_ARRAY(struct placed_stack, profile->stacks.count),
		.cut_marker = NO_ID};
	u32 *nodes = alloc_resize(NULL, profile->totals.count, sizeof(u32));
	SCOPED(vec) keyed_vec order = {0};

	memset(nodes, 0xff, profile->totals.count * sizeof(u32));
	if (placement.has_filter)
		placement.filter = stack_filter_start(labeller);
	vec_reserve(&order, selection->totals.count);
	vec_each(selected, &selection->totals) {
		u32 top = place_top(&placement, selected);

		if (top != NO_ID)
			vec_push(&order, (struct keyed){top, selected->total});
	}
	if (!reshapes_locations(labeller))
		label_used_locations(labeller, &order);
	/* A stack remembers one place only, so those under one node must be placed together. */
	keyed_sort(order.items, order.count);
	for (size_t i = 0; i < order.count; i++) {
		u32 total = (u32)order.items[i].value;

		fetch_ahead(&placement, order.items + i, order.count - i);
		nodes[total] = place_total(&placement, (u32)order.items[i].key,
		                           &profile->totals.items[total]);
	}
	stack_filter_release(&placement.filter);
	free(placement.contexts);
	free(placement.stacks);
	vec_free(&placement.path);
	return nodes;
}
