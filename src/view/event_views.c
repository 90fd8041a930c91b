#include "view/event_views.h"

#include "view/other_events.h"

#define WAKERS_NAME "wakers"

struct building {
	struct event_views *views;
	struct profile *const *profiles;
	size_t count;
	const struct view_options *options;
	struct view_needs needs;
};

static bool fill_view(const struct building *building, struct event_view *added,
                      struct error *error)
{
	struct view_builder builder =
		view_builder_start(&added->view, &added->options, building->needs);

	for (size_t i = 0; i < building->count; i++)
		if (!view_builder_add(&builder, building->profiles[i], error))
			return false;
	if (!view_builder_finish(&builder, error))
		return false;
	return view_total(&added->view).weight < UINT64_MAX ||
	       FAIL(error, "its weights add up to more than can be counted");
}

/* Finding no sample is no failure, and adds no view but the first. */
static bool add_view(const struct building *building, struct query query, struct error *error)
{
	struct event_view *added = NEW(struct event_view);

	added->options = *building->options;
	added->options.query = query;
	if (building->views->list.count)
		added->options.query.other_events = (string_vec){0};
	bool is_filled = fill_view(building, added, error);

	if (is_filled && (!building->views->list.count || view_total(&added->view).weight)) {
		vec_push(&building->views->list, added);
		return true;
	}
	view_release(&added->view);
	free(added);
	return is_filled;
}

/* The given query, for another event or measure. */
static struct query query_for(const struct building *building, const char *event,
                              enum measure measure)
{
	struct query query = building->options->query;

	query.event = event;
	query.measure = measure;
	query.by_waker = query.weighs_latency = false;
	return query;
}

static void offer(const struct building *building, const char *name, struct query query)
{
	struct error why = {0};

	if (!add_view(building, query, &why))
		notes_add(&building->views->left_out, "%s is left out: %s", name, why.message);
}

/* An event may be a part of a sum, as cycles:u is of cycles. */
static bool is_shown(const struct event_views *views, const struct source *source, size_t event)
{
	vec_each(shown, &views->list) {
		if ((*shown)->options.query.measure != MEASURE_EVENT ||
		    (*shown)->options.query.weighs_latency)
			continue;
		vec_each(added, &(*shown)->view.sources)
			if (added->source == source && added->event_roles[event] != ROLE_NONE)
				return true;
	}
	return false;
}

static void offer_events(const struct building *building)
{
	SCOPED(interner) struct interner offered = {0};

	for (size_t i = 0; i < building->count; i++) {
		const struct source *source = &building->profiles[i]->source;

		if (!source_has(source, HAS_EVENT_NAMES))
			continue;
		vec_each(event, &source->events) {
			if (event->is_dummy || event->is_left_out ||
			    amount_is_empty(event->recorded) ||
			    is_shown(building->views, source,
			             (size_t)(event - source->events.items)) ||
			    intern_find(&offered, bytes_of(event->name)) != NO_ID)
				continue;
			intern(&offered, bytes_of(event->name));
			offer(building, event->name,
			      query_for(building, event->name, MEASURE_EVENT));
		}
	}
}

static bool can_measure(const struct building *building, enum measure measure)
{
	for (size_t i = 0; i < building->count; i++) {
		const struct source *source = &building->profiles[i]->source;
		SCOPED(event_choice)
		struct event_choice choice =
			choose_events(source, &(struct query){.measure = measure}, true);

		if (!source_has(source, HAS_RECORDS) || choice.problem != CHOICE_MADE)
			return false;
	}
	return !building->options->query.weight_field;
}

/* The first event is coloured by its ratio to this one. */
static bool add_other_view(struct building building, struct error *error)
{
	struct view_options options = *building.options;
	const char *event = options.query.other_events.items[0];

	options.query = query_for_other_event(&options.query, event);
	options.query.event = event;
	building.options = &options;
	if (!add_view(&building, options.query, error))
		return false;
	building.views->has_other_event = building.views->list.count > 1;
	return true;
}

static bool all_have(const struct building *building, unsigned content)
{
	for (size_t i = 0; i < building->count; i++)
		if (!source_has(&building->profiles[i]->source, content))
			return false;
	return true;
}

static void offer_waits(const struct building *building)
{
	const struct query *given = &building->options->query;
	struct query by_waker = query_for(building, NULL, MEASURE_OFF_CPU);

	by_waker.by_waker = true;
	if (!can_measure(building, MEASURE_OFF_CPU))
		return;
	if (given->measure != MEASURE_OFF_CPU || given->by_waker)
		offer(building, OFF_CPU_NAME, query_for(building, NULL, MEASURE_OFF_CPU));
	if ((given->measure != MEASURE_WALL || given->by_waker) &&
	    can_measure(building, MEASURE_WALL))
		offer(building, WALL_TIME_NAME, query_for(building, NULL, MEASURE_WALL));
	if (!(given->measure == MEASURE_OFF_CPU && given->by_waker) &&
	    all_have(building, HAS_WAKEUPS))
		offer(building, WAKERS_NAME, by_waker);
}

/* Of the first event that has one. */
static void offer_latency(const struct building *building)
{
	const struct query *given = &building->options->query;

	if (given->weighs_latency || given->weighs_samples || query_uses_fields(given) ||
	    !all_have(building, HAS_PARALLELISM))
		return;
	vec_each(shown, &building->views->list) {
		struct query query = (*shown)->options.query;
		const struct source_event *event = (*shown)->view.sources.items[0].event;

		if (query.measure == MEASURE_EVENT && event && event_has_latency(event)) {
			query.weighs_latency = true;
			offer(building, "latency", query);
			return;
		}
	}
}

bool event_views_build(struct event_views *views, struct profile *const *profiles, size_t count,
                       const struct view_options *options, struct view_needs needs,
                       struct error *error)
{
	const struct building building = {views, profiles, count, options, needs};

	*views = (struct event_views){0};
	if (!add_view(&building, options->query, error))
		return false;
	if (options->query.other_events.count && !add_other_view(building, error))
		return false;
	offer_events(&building);
	offer_waits(&building);
	offer_latency(&building);
	return true;
}

const char *event_view_name(const struct event_view *event)
{
	const struct query *query = &event->options.query;

	if (!query->by_waker)
		return event->view.event;
	return query->measure == MEASURE_WALL ? WALL_TIME_NAME "-" WAKERS_NAME : WAKERS_NAME;
}

void event_views_release(struct event_views *views)
{
	vec_each(added, &views->list) {
		view_release(&(*added)->view);
		free(*added);
	}
	vec_free(&views->list);
	notes_release(&views->left_out);
}
