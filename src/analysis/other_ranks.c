#include "analysis/other_ranks.h"

#include <math.h>

static u64 function_key(const struct view *view, u32 frame)
{
	return pack_pair(view->frames.items[frame].name, view->frames.items[frame].module);
}

struct other_ranks other_ranks_join(const struct view *view, const struct other_event *other,
                                    rank_vec ranks, rank_vec *own)
{
	struct other_ranks joined = {other->name, ratio_scale_of(view, other), ranks};
	SCOPED(numbering) struct numbering listed = {0};

	vec_each(rank, own)
		numbering_add(&listed, function_key(view, rank->frame));
	vec_each(rank, &ranks) {
		numbering_add(&joined.functions, function_key(view, rank->frame));
		if (numbering_find(&listed, function_key(view, rank->frame)) == NO_ID)
			vec_push(own, (struct rank){.frame = rank->frame, .margin = NAN});
	}
	return joined;
}

void other_ranks_release(struct other_ranks *other)
{
	vec_free(&other->ranks);
	numbering_release(&other->functions);
}

struct rank other_rank_of(const struct other_ranks *other, const struct view *view, u32 frame)
{
	u32 number = numbering_find(&other->functions, function_key(view, frame));

	return number == NO_ID ? (struct rank){.frame = frame} : other->ranks.items[number];
}
