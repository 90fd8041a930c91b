#include "view/stack_filter.h"

#define IS_KNOWN 0x80

struct stack_filter stack_filter_start(struct labeller *labeller)
{
	return (struct stack_filter){labeller, rules_have(labeller->options->rules, RULE_FOCUS),
	                             .of_stacks = NEW_ARRAY(u8, labeller->profile->stacks.count),
	                             .of_locations =
	                                     NEW_ARRAY(u8, labeller->profile->locations.count)};
}

void stack_filter_release(struct stack_filter *filter)
{
	vec_free(&filter->of_strings);
	free(filter->of_stacks);
	free(filter->of_locations);
	vec_free(&filter->path);
}

static u8 match_string(struct stack_filter *filter, u32 string)
{
	const struct rules *rules = filter->labeller->options->rules;
	struct view *view = filter->labeller->view;

	vec_extend_to(&filter->of_strings, (size_t)string + 1);
	u8 *matches = &filter->of_strings.items[string];

	if (*matches & IS_KNOWN)
		return *matches;
	*matches = IS_KNOWN;
	for (size_t i = 0; i < rules->list.count; i++) {
		const struct name_rule *rule = &rules->list.items[i];

		if ((rule->kind == RULE_FOCUS || rule->kind == RULE_IGNORE) &&
		    pattern_matches(rule->pattern, view->strings.strings.items[string])) {
			*matches |= (u8)BIT(rule->kind);
			view->rule_has_matched.items[i] = true;
		}
	}
	return *matches;
}

static u8 match_label(struct stack_filter *filter, struct bytes label)
{
	return match_string(filter, view_string(filter->labeller->view, label));
}

static u8 match_frame(struct stack_filter *filter, u32 frame)
{
	return match_string(filter, filter->labeller->view->frames.items[frame].name);
}

static u8 match_frames(struct stack_filter *filter, struct frame_run run)
{
	u8 matches = IS_KNOWN;

	for (u32 i = run.first; i < run.first + run.count; i++)
		matches |= match_frame(filter, filter->labeller->frames.items[i]);
	return matches;
}

static u8 match_location(struct stack_filter *filter, u32 id)
{
	struct labeller *labeller = filter->labeller;
	const struct location *location = &labeller->profile->locations.items[id];
	const struct line *lines = location_lines(labeller->profile, location);
	u8 *matches = &filter->of_locations[id];

	if (*matches & IS_KNOWN)
		return *matches;
	*matches = match_frames(filter, frames_of_location(labeller, id));
	if (labeller->options->detail == BY_FUNCTION && !labels_add_places(labeller->options))
		return *matches;
	for (u32 i = 0; i < location->line_count; i++)
		if (!lines[i].is_inlined || !labeller->options->hides_inlined)
			*matches |=
				match_label(filter, function_label(labeller, location, &lines[i]));
	return *matches;
}

static u8 match_stack(struct stack_filter *filter, u32 id)
{
	const struct stack *stacks = filter->labeller->profile->stacks.items;

	filter->path.count = 0;
	for (; !filter->of_stacks[id] && !stack_is_root(&stacks[id]); id = stacks[id].parent)
		vec_push(&filter->path, id);
	u8 matches = filter->of_stacks[id];

	while (filter->path.count) {
		id = filter->path.items[--filter->path.count];
		matches |= match_location(filter, stacks[id].location);
		filter->of_stacks[id] = matches;
	}
	return matches;
}

u8 stack_filter_match_context(struct stack_filter *filter, const struct context *context, u32 root,
                              struct frame_run leaves)
{
	u8 matches = match_frames(filter, leaves);

	if (root != NO_ID)
		matches |= match_frame(filter, root);
	if (context->thread != NO_ID && !filter->labeller->profile->source.root_is_frame)
		matches |= match_label(filter, thread_label(filter->labeller, context));
	return matches;
}

bool stack_filter_keeps(struct stack_filter *filter, u8 context_matches, u32 stack, bool is_cut)
{
	u8 matches = context_matches | match_stack(filter, stack);

	if (is_cut)
		matches |= match_label(filter, bytes_of(TRUNCATED_NAME));
	if (matches & BIT(RULE_IGNORE))
		return false;
	return !filter->has_focus || matches & BIT(RULE_FOCUS);
}
