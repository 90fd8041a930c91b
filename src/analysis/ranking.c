#include "analysis/ranking.h"

#include <math.h>

#include "analysis/statistics.h"
#include "model/event_choice.h"
#include "names/short_name.h"

#define FUNCTIONS_LISTED 10
#define LONGEST_LISTED_NAME 60

static int compare_ranks(const void *left, const void *right, void *context)
{
	const struct rank *a = left, *b = right;

	if (a->self.weight != b->self.weight)
		return COMPARE(b->self.weight, a->self.weight);
	if (a->total.weight != b->total.weight)
		return COMPARE(b->total.weight, a->total.weight);
	return compare_frames(context, a->frame, b->frame);
}

/* A node counts for its rank unless that is already on the path to it. */
static void add_totals(const struct tree *tree, const u32 *rank_of_node, rank_vec *ranks)
{
	SCOPED(memory) struct amount *totals = tree_totals(tree);
	SCOPED(memory) u32 *on_path = NEW_ARRAY(u32, ranks->count);
	SCOPED(children) struct children children = tree_children(tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);

	for (u32 node; traversal_next(&traversal, &node);) {
		u32 rank = rank_of_node[node];

		if (rank != NO_ID && traversal.leaving)
			on_path[rank]--;
		else if (rank != NO_ID && !on_path[rank]++)
			amount_add(&ranks->items[rank].total, totals[node]);
	}
}

/*
 * Latency lets a few samples of serial code outweigh many of parallel code. This is the number of
 * equal samples that would be as exact (Kish's effective sample size).
 */
static u64 effective_samples(const struct view *view)
{
	double weight = (double)view_total(view).weight, squares = 0;

	vec_each(own, &view->tree.own)
		squares += (double)own->weight * share_of(own->weight, own->samples);
	return squares > 0 ? (u64)llround(weight * weight / squares) : 0;
}

/* Waits are measured, so only the rest of the weight has a margin. */
static void add_margins(const struct view *view, const bool *is_wait, rank_vec *ranks)
{
	struct amount total = view_total(view), sampled = {0};
	bool has_margins = view->counts_samples && !view_is_measured(view);

	for (size_t node = 0; has_margins && node < view->tree.nodes.count; node++)
		if (!is_wait[node])
			amount_add(&sampled, view->tree.own.items[node]);
	if (has_margins && view->event && starts_with(view->event, LATENCY_PREFIX))
		sampled.samples = effective_samples(view);
	double sampled_share = 1 - share_of(total.weight - sampled.weight, total.weight);

	vec_each(rank, ranks) {
		u64 weight = rank->self.weight - rank->waiting;

		rank->margin = NAN;
		if (sampled.samples && (weight || !rank->waiting))
			rank->margin =
				sampled_share *
				margin_of_error(share_of(weight, sampled.weight), sampled.samples);
	}
}

/* Each node counts for its frame in `credited`, or for none if NO_ID. The array is used up. */
static rank_vec rank_nodes(const struct view *view, u32 *credited, bool with_totals)
{
	const struct tree *tree = &view->tree;
	SCOPED(memory)
	u32 *owners = NEW_ARRAY(
		u32, tree->nodes.count); /* the rank that a node's own weight is the self of */
	SCOPED(memory) u32 *rank_of_frame = NEW_ARRAY(u32, view->frames.count); /* plus one */
	SCOPED(memory) u32 *selves = self_nodes(view);
	SCOPED(memory) bool *is_wait = waiting_nodes(view);
	SCOPED(numbering) struct numbering functions = {0};
	rank_vec ranks = {0};
	size_t kept = 0;

	owners[ROOT] = NO_ID;
	vec_reserve(&ranks, 1);
	for (size_t node = 1; node < tree->nodes.count; node++) {
		u32 frame = credited[node];

		if (frame != NO_ID && !rank_of_frame[frame])
			rank_of_frame[frame] =
				1 + numbering_add(&functions,
			                          pack_pair(view->frames.items[frame].name,
			                                    view->frames.items[frame].module));
		credited[node] = frame == NO_ID ? NO_ID : rank_of_frame[frame] - 1;
		if (credited[node] == ranks.count)
			vec_push(&ranks, (struct rank){.frame = frame});
		u32 above = owners[tree->nodes.items[node].parent];
		bool is_own =
			view->is_reversed
				? above == NO_ID
				: frame != NO_ID ||
					  frame_is_code(
						  &view->frames
							   .items[tree->nodes.items[node].item]);

		owners[node] = is_own ? credited[node] : above;
		/* Among callees, the reason for a wait is a row of its own. */
		bool is_reason = frame != NO_ID && view->frames.items[frame].kind == FRAME_WAIT;

		if (is_wait[node] && selves[node] != ROOT && !is_reason)
			owners[node] = credited[selves[node]];
		if (owners[node] == NO_ID)
			continue;
		struct rank *owner = &ranks.items[owners[node]];

		amount_add(&owner->self, tree->own.items[node]);
		if (is_wait[node])
			owner->waiting =
				saturating_add(owner->waiting, tree->own.items[node].weight);
	}
	if (with_totals)
		add_totals(tree, credited, &ranks);
	vec_each(rank, &ranks)
		if (!amount_is_empty(with_totals ? rank->total : rank->self))
			ranks.items[kept++] = *rank;
	ranks.count = kept;
	add_margins(view, is_wait, &ranks);
	return ranks;
}

/* Sorted only if it has totals. */
static rank_vec rank_frames(const struct view *view, bool roots_only, bool with_totals)
{
	SCOPED(memory) u32 *credited = NEW_ARRAY(u32, view->tree.nodes.count);

	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		struct node node = view->tree.nodes.items[i];
		bool is_ranked = roots_only ? node.parent == ROOT
		                            : frame_is_code(&view->frames.items[node.item]);

		credited[i] = is_ranked ? node.item : NO_ID;
	}
	rank_vec ranks = rank_nodes(view, credited, with_totals);

	if (with_totals)
		qsort_r(ranks.items, ranks.count, sizeof(struct rank), compare_ranks, (void *)view);
	return ranks;
}

rank_vec rank_functions(const struct view *view)
{
	return rank_frames(view, false, true);
}

/* A selection sort that stops early. */
static void bring_widest_first(rank_vec *ranks, size_t count)
{
	for (size_t place = 0; place < MIN(count, ranks->count); place++) {
		struct rank *widest = &ranks->items[place], displaced = *widest;

		for (size_t i = place; i < ranks->count; i++)
			if (ranks->items[i].self.weight > widest->self.weight)
				widest = &ranks->items[i];
		ranks->items[place] = *widest;
		*widest = displaced;
	}
}

rank_vec rank_widest(const struct view *view, size_t count)
{
	rank_vec ranks = rank_frames(view, false, false);

	bring_widest_first(&ranks, count + 1);
	for (size_t i = 1; i <= count && i < ranks.count; i++) {
		if (ranks.items[i].self.weight == ranks.items[i - 1].self.weight) {
			vec_free(&ranks);
			return rank_functions(view);
		}
	}
	return ranks;
}

rank_vec rank_roots(const struct view *view)
{
	return rank_frames(view, true, true);
}

static int compare_totals(const void *left, const void *right, void *context)
{
	int order = COMPARE(((const struct rank *)right)->total.weight,
	                    ((const struct rank *)left)->total.weight);

	return order ? order : compare_ranks(left, right, context);
}

rank_vec rank_neighbours(const struct view *view, const bool *is_subject, bool callers)
{
	const struct node *nodes = view->tree.nodes.items;
	SCOPED(memory) u32 *credited = NEW_ARRAY(u32, view->tree.nodes.count);

	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		u32 callee = nodes[i].item, caller = nodes[nodes[i].parent].item;
		u32 subject = callers ? callee : caller;
		u32 neighbour = callers ? caller : callee;

		credited[i] = NO_ID;
		if (caller != NO_ID && is_subject[subject] && !is_subject[neighbour])
			credited[i] = neighbour;
	}
	rank_vec ranks = rank_nodes(view, credited, true);

	qsort_r(ranks.items, ranks.count, sizeof(struct rank), compare_totals, (void *)view);
	return ranks;
}

void order_ranks(const struct view *view, rank_vec *ranks, enum rank_order order,
                 double least_share)
{
	u64 whole = view_total(view).weight;
	size_t kept = 0;

	vec_each(rank, ranks) {
		struct amount amount = order == ORDER_BY_SELF ? rank->self : rank->total;

		if (share_of(amount.weight, whole) >= least_share)
			ranks->items[kept++] = *rank;
	}
	ranks->count = kept;
	qsort_r(ranks->items, kept, sizeof(struct rank),
	        order == ORDER_BY_SELF ? compare_ranks : compare_totals, (void *)view);
}

static void list_ranks(const struct view *view, const rank_vec *ranks, struct text *text)
{
	for (size_t i = 0; i < MIN(ranks->count, FUNCTIONS_LISTED); i++) {
		text_add(text, i ? ", " : "; the widest functions are ");
		add_fitted_name(text, frame_name(view, ranks->items[i].frame), LONGEST_LISTED_NAME);
	}
}

void list_widest_functions(const struct view *view, struct text *text)
{
	SCOPED(vec) rank_vec ranks = rank_functions(view);

	list_ranks(view, &ranks, text);
}

void list_widest_dropped(const struct view *view, struct text *text)
{
	SCOPED(vec) rank_vec ranks = {0};

	vec_reserve(&ranks, 1);
	for (u32 frame = 0; frame < view->dropped_by_leaf.count; frame++)
		if (view->dropped_by_leaf.items[frame])
			vec_push(&ranks,
			         (struct rank){frame, {view->dropped_by_leaf.items[frame]}});
	qsort_r(ranks.items, ranks.count, sizeof(struct rank), compare_ranks, (void *)view);
	list_ranks(view, &ranks, text);
}

/* By their frames from the leaf up; a stack comes before those that continue it. */
static int compare_stacks(const struct view *view, u32 a, u32 b)
{
	const struct node *nodes = view->tree.nodes.items;

	for (; a != b; a = nodes[a].parent, b = nodes[b].parent) {
		if (a == ROOT || b == ROOT)
			return a == ROOT ? -1 : 1;
		int order = compare_frames(view, nodes[a].item, nodes[b].item);

		if (order)
			return order;
	}
	return 0;
}

u32 heaviest_stack(const struct view *view)
{
	const struct amount *own = view->tree.own.items;
	u32 heaviest = ROOT;

	for (u32 node = 1; node < view->tree.nodes.count; node++) {
		if (!own[node].weight || own[node].weight < own[heaviest].weight)
			continue;
		/* Equal stacks are told apart by their names, since ids depend on scheduling. */
		if (own[node].weight > own[heaviest].weight ||
		    compare_stacks(view, node, heaviest) < 0)
			heaviest = node;
	}
	return heaviest;
}
