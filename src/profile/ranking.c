#include "profile/ranking.h"

u32 *leaf_functions(const struct profile *profile)
{
	const struct tree *tree = &profile->tree;
	u32 *leaves = NEW_ARRAY(u32, tree->nodes.count);

	leaves[ROOT] = NO_ID;
	for (size_t i = 1; i < tree->nodes.count; i++) {
		struct node node = tree->nodes.items[i];

		leaves[i] = frame_is_code(&profile->frames.items[node.item]) &&
		                            !(profile->is_reversed && leaves[node.parent] != NO_ID)
		                    ? node.item
		                    : leaves[node.parent];
	}
	return leaves;
}

static int compare_ranks(const void *left, const void *right, void *context)
{
	const struct rank *a = left, *b = right;

	if (a->self.weight != b->self.weight)
		return COMPARE(b->self.weight, a->self.weight);
	if (a->total.weight != b->total.weight)
		return COMPARE(b->total.weight, a->total.weight);
	return compare_frames(context, a->frame, b->frame);
}

void sort_ranks(const struct profile *profile, rank_vec *ranks)
{
	if (ranks->count)
		qsort_r(ranks->items, ranks->count, sizeof(struct rank), compare_ranks,
		        (void *)profile);
}

/* A node counts for its function unless the function is already on the path to it. */
static void add_totals(const struct profile *profile, const u32 *rank_of_frame, rank_vec *ranks)
{
	const struct tree *tree = &profile->tree;
	SCOPED(memory) struct amount *totals = tree_totals(tree);
	SCOPED(memory) u32 *on_path = NEW_ARRAY(u32, ranks->count);
	SCOPED(children) struct children children = tree_children(tree);
	SCOPED(tour) struct tour tour = tour_start(&children);

	for (u32 node; tour_next(&tour, &node);) {
		u32 rank = rank_of_frame[tree->nodes.items[node].item];

		if (rank != NO_ID && tour.leaving)
			on_path[rank]--;
		else if (rank != NO_ID && !on_path[rank]++)
			amount_add(&ranks->items[rank].total, totals[node]);
	}
}

rank_vec rank_functions(const struct profile *profile)
{
	SCOPED(memory) u32 *rank_of_frame = NEW_ARRAY(u32, profile->frames.count);
	SCOPED(memory) u32 *leaves = leaf_functions(profile);
	SCOPED(numbering) struct numbering functions = {0};
	rank_vec ranks = {0};
	size_t kept = 0;

	for (u32 i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];

		rank_of_frame[i] =
			frame_is_code(frame)
				? numbering_add(&functions, pack_pair(frame->name, frame->module))
				: NO_ID;
		if (rank_of_frame[i] == ranks.count)
			vec_push(&ranks, (struct rank){.frame = i});
	}
	if (!ranks.items)
		return ranks;
	for (size_t node = 1; node < profile->tree.nodes.count; node++)
		if (leaves[node] != NO_ID)
			amount_add(&ranks.items[rank_of_frame[leaves[node]]].self,
			           profile->tree.own.items[node]);
	add_totals(profile, rank_of_frame, &ranks);
	vec_each(rank, &ranks)
		if (!amount_is_empty(rank->total))
			ranks.items[kept++] = *rank;
	ranks.count = kept;
	sort_ranks(profile, &ranks);
	return ranks;
}
