#include "analysis/alignment.h"

/* Weights that add up to more than this, in their common unit, are periods and not counts. */
#define MOST_PLAUSIBLE_SAMPLES 10000000
#define RUST_HASH_DIGITS 16

static struct bytes cut_at(struct bytes name, const char *mark)
{
	const u8 *found =
		name.size ? memmem(name.data + 1, name.size - 1, mark, strlen(mark)) : NULL;

	return found ? bytes_slice(name, 0, (u64)(found - name.data)) : name;
}

static struct bytes without_clone_suffix(struct bytes name)
{
	static const char *const marks[] = {".llvm.",     ".isra.", ".constprop.", ".part.",
	                                    ".lto_priv.", ".cold.", ".__uniq."};

	name = cut_at(cut_at(name, " [clone ."), "@@");
	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		struct bytes stem = cut_at(name, marks[i]);

		if (stem.size + strlen(marks[i]) < name.size &&
		    is_digit(name.data[stem.size + strlen(marks[i])]))
			name = stem;
	}
	if (bytes_end_with(name, ".cold"))
		name.size -= strlen(".cold");
	return name;
}

static struct bytes without_rust_hash(struct bytes name)
{
	size_t size = strlen("::h") + RUST_HASH_DIGITS;
	struct bytes hash = bytes_from(name, name.size > size ? name.size - size : name.size);
	struct bytes digits = bytes_from(hash, strlen("::h"));
	u64 value;

	return bytes_start_with(hash, "::h") && take_hex(&digits, &value) && !digits.size
	               ? bytes_slice(name, 0, name.size - size)
	               : name;
}

/* Without what changes from build to build: .llvm.N and other clone suffixes, Rust hashes, JIT
 * tiers. */
static void stable_name(struct bytes name, struct text *stable)
{
	static const char *const v8_tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:"};
	static const char *const dotnet_tiers[] = {"[QuickJitted]",  "[Optimized",
	                                           "[MinOptJitted]", "[Tier",
	                                           "[Instrumented",  "[PreJIT]"};

	/* Nameless generated code is called after its process. */
	if (bytes_start_with(name, "[perf-") && bytes_end_with(name, ".map]"))
		name = bytes_of("[perf.map]");
	name = without_rust_hash(without_clone_suffix(name));
	for (size_t i = 0; i < COUNT_OF(dotnet_tiers); i++)
		name = cut_at(name, dotnet_tiers[i]);
	for (size_t i = 0; i < COUNT_OF(v8_tags); i++) {
		if (!bytes_start_with(name, v8_tags[i]))
			continue;
		name = bytes_from(name, strlen(v8_tags[i]));
		name = bytes_from(name, name.size && strchr("~^+*", name.data[0]) ? 1 : 0);
		text_add(stable, "JS:");
		break;
	}
	text_add_bytes(stable, name);
	/* One side may have been through folded text. */
	text_replace(stable, 0, ';', ':');
}

static void add_side(struct alignment *alignment, struct side *side, id_vec *frame_of_name)
{
	const struct view *view = side->view;
	struct view *common = &alignment->common;
	SCOPED(memory) u32 *frames = NEW_ARRAY(u32, view->frames.count);
	SCOPED(text) struct text name = {0};

	for (u32 i = 0; i < view->frames.count; i++) {
		struct frame frame = view->frames.items[i];

		name.count = 0;
		stable_name(bytes_of(frame_name(view, i)), &name);
		frame.name = view_string(common, text_bytes(&name));
		frame.module = view_string(common, bytes_of(frame_module(view, i)));
		frame.inlined = false;
		vec_extend_to(frame_of_name, (size_t)frame.name + 1);
		if (!frame_of_name->items[frame.name])
			frame_of_name->items[frame.name] = view_frame(common, frame) + 1;
		frames[i] = frame_of_name->items[frame.name] - 1;
		struct frame *known = &common->frames.items[frames[i]];

		/* Whichever came first must not show: a name in two modules belongs to neither. */
		if (known->module != frame.module)
			known->module = 0;
		known->kind = MIN(known->kind, frame.kind);
	}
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
	u64 divisor = view->counts_samples ? 1 : tree_common_divisor(&view->tree), factor = 1;

	for (unsigned decimals = view->decimals; decimals < common->decimals; decimals++)
		factor *= 10;
	side->own = NEW_ARRAY(struct amount, common->tree.nodes.count);
	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		struct amount amount = view->tree.own.items[i];

		if (!view->counts_samples)
			amount.samples = amount.weight / divisor;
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
