#include "view/edits.h"

#include "names/jit_tier.h"
#include "names/short_name.h"
#include "view/reshape.h"

/* What becomes of a frame. */
struct frame_edit {
	u32 frame;
	bool is_hidden;
};

static bool is_of_kinds(const struct frame *frame, unsigned kinds)
{
	return (kinds & HIDE_KERNEL && frame->kind == CODE_KERNEL) ||
	       (kinds & HIDE_LIBRARY && frame_is_library(frame)) ||
	       (kinds & HIDE_INLINED && frame->inlined) ||
	       (kinds & HIDE_JIT && frame->kind == CODE_JIT);
}

static bool rule_matches(const struct name_rule *rule, const struct view *view,
                         const struct frame *frame)
{
	const struct bytes *strings = view->strings.strings.items;

	if (rule->kind == RULE_HIDE_MODULE)
		return frame->module && pattern_matches(rule->pattern, strings[frame->module]);
	return pattern_matches(rule->pattern, strings[frame->name]);
}

static bool apply_rule(const struct name_rule *rule, struct view *view, struct frame_edit *edits,
                       u32 count, bool *has_matched, struct error *error)
{
	SCOPED(text) struct text renamed = {0};

	for (u32 i = 0; i < count; i++) {
		struct frame frame = view->frames.items[edits[i].frame];
		struct bytes name = view->strings.strings.items[frame.name];

		if (!rule_matches(rule, view, &frame))
			continue;
		*has_matched = true;
		if (rule->kind != RULE_RENAME) {
			edits[i].is_hidden = true;
			continue;
		}
		renamed.count = 0;
		if (!pattern_replace(rule->pattern, name, rule->replacement, &renamed))
			return FAIL(
				error,
				"the replacement in '%s' is invalid; write $$ for a dollar sign",
				rule->source);
		frame.name = view_string(view, text_bytes(&renamed));
		edits[i].frame = view_frame(view, frame);
	}
	return true;
}

static struct frame without_tier(struct view *view, struct frame frame)
{
	SCOPED(text) struct text name = {0};
	u32 before = frame.name;

	add_without_tier(&name, view->strings.strings.items[frame.name]);
	frame.name = view_string(view, text_bytes(&name));
	/* Folded text marks only some tiers as generated code. */
	if (frame.name != before && !frame.module && view->has_marks)
		frame.kind = CODE_JIT;
	/* perf inject makes a module of each compilation. */
	if (frame.kind == CODE_JIT && !frame.location &&
	    starts_with(interned(&view->strings, frame.module), "jitted-"))
		frame.module = view_string(view, bytes_of("jitted-*.so"));
	return frame;
}

static u32 simplify_name(const struct rules *rules, struct view *view, u32 id)
{
	struct frame frame = view->frames.items[id];
	SCOPED(text) struct text name = {0};

	if (!frame_is_code(&frame) || frame.nameless)
		return id;
	if (rules->merges_tiers)
		frame = without_tier(view, frame);
	if (rules->shortens_names) {
		add_short_name(&name, view->strings.strings.items[frame.name], WITHOUT_PATHS);
		frame.name = view_string(view, text_bytes(&name));
	}
	return view_frame(view, frame);
}

static bool is_repeat(const struct view *view, u32 before, u32 frame)
{
	return before != NO_ID &&
	       view->frames.items[before].name == view->frames.items[frame].name &&
	       frame_is_code(&view->frames.items[before]) &&
	       frame_is_code(&view->frames.items[frame]);
}

static void rebuild(struct view *view, const struct frame_edit *edits, bool collapses_recursion)
{
	const struct tree *old = &view->tree;
	SCOPED(memory) u32 *places = NEW_ARRAY(u32, old->nodes.count);
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, old->nodes.count);
	struct tree tree;

	tree_init(&tree);
	for (u32 i = 1; i < old->nodes.count; i++) {
		struct frame_edit edit = edits[old->nodes.items[i].item];
		u32 place = places[old->nodes.items[i].parent];

		if (!edit.is_hidden && !(collapses_recursion &&
		                         is_repeat(view, tree.nodes.items[place].item, edit.frame)))
			place = tree_child(&tree, place, edit.frame);
		places[i] = place;
		if (place == ROOT && !amount_is_empty(old->own.items[i]))
			place = tree_child(
				&tree, ROOT,
				view_plain_frame(view, bytes_of("[hidden]"), FRAME_MARKER));
		new_nodes[i] = place;
		amount_add(&tree.own.items[place], old->own.items[i]);
	}
	view_replace_tree(view, tree, new_nodes);
}

static bool has_edits(const struct rules *rules)
{
	return rules_have(rules, RULE_HIDE) || rules_have(rules, RULE_HIDE_MODULE) ||
	       rules_have(rules, RULE_RENAME) || rules->hidden_kinds || rules->shortens_names ||
	       rules->merges_tiers || rules->collapses_recursion;
}

bool apply_edits(const struct rules *rules, struct view *view, struct error *error)
{
	if (!has_edits(rules))
		return true;
	u32 count = (u32)view->frames.count;
	SCOPED(memory) struct frame_edit *edits = NEW_ARRAY(struct frame_edit, count);

	for (u32 i = 0; i < count; i++)
		edits[i] = (struct frame_edit){
			i, is_of_kinds(&view->frames.items[i], rules->hidden_kinds)};
	for (enum rule_kind kind = RULE_HIDE; kind <= RULE_RENAME; kind++)
		for (size_t i = 0; i < rules->list.count; i++)
			if (rules->list.items[i].kind == kind &&
			    !apply_rule(&rules->list.items[i], view, edits, count,
			                &view->rule_has_matched.items[i], error))
				return false;
	if (rules->shortens_names || rules->merges_tiers)
		for (u32 i = 0; i < count; i++)
			edits[i].frame = simplify_name(rules, view, edits[i].frame);
	rebuild(view, edits, rules->collapses_recursion);
	return true;
}
