#include "analysis/alignment.h"

#include "names/stable_name.h"

u32 *align_frames(struct view *common, id_vec *frame_of_name, const struct view *view)
{
	u32 *frames = NEW_ARRAY(u32, view->frames.count);
	SCOPED(text) struct text name = {0};

	for (u32 i = 0; i < view->frames.count; i++) {
		struct frame frame = view->frames.items[i];

		name.count = 0;
		stable_name(bytes_of(frame_name(view, i)), &name);
		frame.name = view_string(common, text_bytes(&name));
		frame.module = view_string(common, bytes_of(frame_module(view, i)));
		frame.function = 0; /* an id in the other view */
		frame.inlined = false;
		vec_extend_to(frame_of_name, (size_t)frame.name + 1);
		if (!frame_of_name->items[frame.name])
			frame_of_name->items[frame.name] = view_frame(common, frame) + 1;
		frames[i] = frame_of_name->items[frame.name] - 1;
		struct frame *known = &common->frames.items[frames[i]];

		/* A name in two modules gets no module, so that the order of arrival changes
		 * nothing. */
		if (known->module != frame.module)
			known->module = 0;
		known->kind = MIN(known->kind, frame.kind);
	}
	return frames;
}

u64 sample_divisor(const struct view *view)
{
	return view->counts_samples ? 1 : tree_common_divisor(&view->tree);
}

static void add_side(struct alignment *alignment, struct side *side, id_vec *frame_of_name)
{
	const struct view *view = side->view;
	struct view *common = &alignment->common;
	SCOPED(memory) u32 *frames = align_frames(common, frame_of_name, view);

	side->nodes = NEW_ARRAY(u32, view->tree.nodes.count);
	for (size_t i = 1; i < view->tree.nodes.count; i++)
		side->nodes[i] =
			tree_child(&common->tree, side->nodes[view->tree.nodes.items[i].parent],
		                   frames[view->tree.nodes.items[i].item]);
}

/* False if the weights cannot be sample counts. */
static bool add_amounts(struct side *side, const struct view *common)
{
	const struct view *view = side->view;
	u64 divisor = sample_divisor(view), factor = 1;

	for (unsigned decimals = view->decimals; decimals < common->decimals; decimals++)
		factor *= 10;
	side->own = NEW_ARRAY(struct amount, common->tree.nodes.count);
	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		struct amount amount = with_samples(view, view->tree.own.items[i], divisor);

		if (__builtin_mul_overflow(amount.weight, factor, &amount.weight))
			amount.weight = UINT64_MAX;
		amount_add(&side->own[side->nodes[i]], amount);
		amount_add(&side->total, amount);
	}
	return view->counts_samples || side->total.samples < MOST_PLAUSIBLE_SAMPLES;
}

void alignment_build(struct alignment *alignment, const struct view *before,
                     const struct view *after)
{
	struct view *common = &alignment->common;
	SCOPED(vec) id_vec frame_of_name = {0};

	*alignment = (struct alignment){.sides = {{before}, {after}}, .counts_samples = true};
	view_init(common);
	common->event = view_copy(common, after->event ? after->event : before->event);
	common->unit = after->unit;
	common->is_reversed = after->is_reversed;
	common->decimals = MAX(before->decimals, after->decimals);
	for (int i = 0; i < SIDES; i++)
		add_side(alignment, &alignment->sides[i], &frame_of_name);
	for (int i = 0; i < SIDES; i++)
		alignment->counts_samples &= add_amounts(&alignment->sides[i], common);
	common->counts_samples = before->counts_samples && after->counts_samples;
}

void alignment_release(struct alignment *alignment)
{
	for (int i = 0; i < SIDES; i++) {
		free(alignment->sides[i].nodes);
		free(alignment->sides[i].own);
	}
	view_release(&alignment->common);
}
