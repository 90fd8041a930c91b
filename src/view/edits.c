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
	return frame_matches(view, frame, rule->pattern);
}

/* A pattern that matches only the function leaves the line or address after it as it is. */
static bool rename_frame(const struct name_rule *rule, struct view *view, struct frame *frame)
{
	struct bytes name = view->strings.strings.items[frame->name];
	struct bytes function = view->strings.strings.items[frame->function];
	SCOPED(text) struct text new_name = {0}, new_function = {0};

	if (frame->function &&
	    !pattern_replace(rule->pattern, function, rule->replacement, &new_function))
		return false;
	if (pattern_matches(rule->pattern, name)) {
		if (!pattern_replace(rule->pattern, name, rule->replacement, &new_name))
			return false;
	} else {
		text_add_bytes(&new_name, text_bytes(&new_function));
		/* The address of a nameless frame is within its brackets, and goes with them. */
		if (!frame->nameless)
			text_add_bytes(&new_name, bytes_from(name, function.size));
	}
	frame->name = view_string(view, text_bytes(&new_name));
	frame->function = view_string(view, text_bytes(&new_function));
	if (!bytes_start_with(text_bytes(&new_name), text_string(&new_function)))
		frame->function = 0;
	return true;
}

static bool apply_rule(const struct name_rule *rule, struct view *view, struct frame_edit *edits,
                       u32 count, bool *has_matched, struct error *error)
{
	for (u32 i = 0; i < count; i++) {
		struct frame frame = view->frames.items[edits[i].frame];

		if (!rule_matches(rule, view, &frame))
			continue;
		*has_matched = true;
		if (rule->kind != RULE_RENAME) {
			edits[i].is_hidden = true;
			continue;
		}
		if (!rename_frame(rule, view, &frame))
			return FAIL(
				error,
				"the replacement in '%s' is invalid; write $$ for a dollar sign",
				rule->source);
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

static u32 short_name(struct view *view, u32 string)
{
	SCOPED(text) struct text name = {0};

	add_short_name(&name, view->strings.strings.items[string], WITHOUT_PATHS);
	return view_string(view, text_bytes(&name));
}

static u32 simplify_name(const struct rules *rules, struct view *view, u32 id)
{
	struct frame frame = view->frames.items[id];

	if (!frame_is_code(&frame) || frame.nameless)
		return id;
	if (rules->merges_tiers)
		frame = without_tier(view, frame);
	if (rules->shortens_names) {
		frame.name = short_name(view, frame.name);
		frame.function = frame.function ? short_name(view, frame.function) : 0;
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
