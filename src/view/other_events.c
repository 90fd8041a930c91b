#include "view/other_events.h"

#include "view/counting.h"
#include "view/cuts.h"
#include "view/placement.h"

struct query query_for_other_event(const struct query *query, const char *event)
{
	return (struct query){.event = event,
	                      .weighs_samples = query->weighs_samples,
	                      .threads = query->threads,
	                      .time_range = query->time_range};
}

static bool refuse_unrecorded(const struct source *source, const char *wanted, struct error *error)
{
	SCOPED(text) struct text names = {0};

	vec_each(event, &source->events)
		if (!event->is_dummy && !event->is_left_out)
			text_format(&names, "%s%s", names.count ? ", " : "", event->name);
	return FAIL(error, "has no event '%s' to show beside the chosen one; it has %s", wanted,
	            text_string(&names));
}

/* An event that was recorded but never happened counts as zero, so this goes by the header. */
static bool describe_other(struct view *view, struct other_event *other,
                           const struct selection *selection, const struct selection *chosen,
                           struct error *error)
{
	const struct source *source = &selection->profile->source;
	SCOPED(event_choice)
	struct event_choice choice =
		choose_events(source, selection->query, selection->events.first != NULL);
	SCOPED(text) struct text name = {0};
	struct event_sum sum = {0};

	if (!choice.first)
		return refuse_unrecorded(source, selection->query->event, error);
	enum unit unit = selection->weighs_samples ? UNIT_SAMPLES : choice.first->unit;

	if (memcmp(choice.roles, chosen->events.roles, source->events.count) == 0)
		return FAIL_WITH(error, ADVICE_CHOOSE_EVENT, "%s would be compared with itself",
		                 choice.first->name);
	if (other->name && other->unit != unit)
		return FAIL(error, "its %s counts %s, which cannot be added to %s",
		            choice.first->name, unit_name(unit), unit_name(other->unit));
	for (size_t i = 0; i < source->events.count; i++)
		if (choice.roles[i] != ROLE_NONE)
			event_sum_add(&sum, &source->events.items[i]);
	if (choice.pattern && sum.names_differ)
		text_add(&name, choice.pattern);
	else
		event_sum_add_name(&sum, &name);
	/* Inputs may spell it differently, and their order must not show. */
	if (!other->name || strcmp(text_string(&name), other->name) < 0)
		other->name = view_copy(view, text_string(&name));
	other->unit = unit;
	return true;
}

static void count_other(const struct view_builder *builder, struct other_event *other,
                        struct selection *selection)
{
	const struct profile *profile = selection->profile;
	struct view *view = builder->view;
	struct request request = view_request(builder->options, builder->needs);
	struct view_needs only_sums = {.outside_range = builder->needs.outside_range};

	mark_cut_totals(selection);
	SCOPED(labeller)
	struct labeller labeller = labeller_start(view, profile, builder->options, builder->needs);
	SCOPED(memory) u32 *nodes = place_totals(&labeller, selection);

	vec_extend_to(&other->own, view->tree.nodes.count);
	count_selection(view, selection, nodes, &request, only_sums, 0, other->own.items);
}

bool add_other_events(struct view_builder *builder, const struct selection *chosen,
                      struct error *error)
{
	const string_vec *names = &chosen->query->other_events;
	struct view *view = builder->view;

	/* That the chosen event is missing is said first. */
	if (!chosen->events.first)
		return true;
	vec_extend_to(&view->others, names->count);
	for (size_t i = 0; i < names->count; i++) {
		struct query query = query_for_other_event(chosen->query, names->items[i]);
		SCOPED(selection) struct selection selection;

		if (!select_totals(&selection, chosen->profile, &query, chosen->factor, error) ||
		    !describe_other(view, &view->others.items[i], &selection, chosen, error))
			return false;
		count_other(builder, &view->others.items[i], &selection);
	}
	return true;
}

struct view view_of_other_event(const struct view *view, const struct other_event *other)
{
	struct view borrowed = *view;

	borrowed.tree.own.items = other->own.items;
	borrowed.event = other->name;
	borrowed.unit = other->unit;
	borrowed.weight_name = borrowed.unit_name = NULL;
	borrowed.others.count = 0;
	return borrowed;
}
