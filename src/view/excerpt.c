#include "view/excerpt.h"

#include "view/cuts.h"
#include "view/placement.h"

static void choose_events_to_keep(struct excerpt *excerpt, const struct selection *selection)
{
	const struct source *source = &selection->profile->source;
	const struct query *query = selection->query;
	bool names_event = query->event && source_has(source, HAS_EVENT_NAMES);

	for (size_t i = 0; i < source->events.count; i++)
		excerpt->keeps_event[i] = !source->events.items[i].is_left_out &&
		                          (!names_event || selection->events.roles[i] != ROLE_NONE);
	excerpt->event = source->storage.event;
	if (names_event)
		excerpt->event = query->event;
	else if (query->condition && selection->events.with_fields)
		excerpt->event = selection->events.with_fields->name;
}

/* A selection has the totals of the chosen events only. */
static void select_kept_events(const struct excerpt *excerpt, struct selection *selection)
{
	const struct profile *profile = selection->profile;
	SCOPED(memory) bool *is_kept = NEW_ARRAY(bool, profile->contexts.rows.count);

	vec_each(context, &profile->contexts.rows)
		is_kept[context - profile->contexts.rows.items] =
			excerpt->keeps_event[context->event] &&
			selection_filters_pass(selection, context);
	selection->totals.count = 0;
	for (u32 i = 0; i < profile->totals.count; i++)
		if (is_kept[profile->totals.items[i].context])
			vec_push(&selection->totals, (struct selected_total){.total = i});
}

/* The patterns match frames as they are shown, so the stacks are placed in a view of their own. */
static void apply_patterns(struct excerpt *excerpt, struct selection *selection,
                           const struct view_options *options)
{
	const struct profile *profile = selection->profile;
	SCOPED(view) struct view view;

	view_init(&view);
	vec_extend_to(&view.rule_has_matched, options->rules->list.count);
	/* A pattern may match their marker. */
	mark_cut_totals(selection);
	SCOPED(labeller)
	struct labeller labeller = labeller_start(&view, profile, options, (struct view_needs){0});
	SCOPED(memory) u32 *nodes = place_totals(&labeller, selection);

	for (size_t i = 0; i < profile->totals.count; i++)
		excerpt->keeps_total[i] &= nodes[i] != NO_ID;
}

bool excerpt_make(struct excerpt *excerpt, const struct profile *profile,
                  const struct view_options *options, struct error *error)
{
	const struct source *source = &profile->source;
	const struct time_range *range = options->query.time_range;
	SCOPED(selection) struct selection selection;

	*excerpt = (struct excerpt){NEW_ARRAY(bool, profile->totals.count),
	                            NEW_ARRAY(bool, source->events.count),
	                            .window = source_window(source)};
	if (!select_totals(&selection, profile, &options->query, 1, error))
		return false;
	if (range)
		excerpt->window =
			window_intersection(excerpt->window, time_range_window(range, source));
	choose_events_to_keep(excerpt, &selection);
	select_kept_events(excerpt, &selection);
	vec_each(selected, &selection.totals)
		excerpt->keeps_total[selected->total] = true;
	if (rules_have_filters(options->rules))
		apply_patterns(excerpt, &selection, options);
	return true;
}

void excerpt_release(struct excerpt *excerpt)
{
	free(excerpt->keeps_total);
	free(excerpt->keeps_event);
}
