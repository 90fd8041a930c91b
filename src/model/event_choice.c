#include "model/event_choice.h"

/* How well an event answers to the name that was asked for, from worst to best. */
enum match { NO_MATCH, MATCH_OF_BASE_NAME, MATCH_OF_LEVELS_AND_PMU, MATCH_OF_FULL_NAME };

typedef VEC(const struct source_event *) event_vec;

static enum match match_of(const char *wanted, const struct source_event *event)
{
	if (!wanted)
		return MATCH_OF_BASE_NAME;
	if (same_string(wanted, event->name))
		return MATCH_OF_FULL_NAME;
	if (event_name_is_pattern(wanted))
		return event_pattern_matches(wanted, event->name) ? MATCH_OF_BASE_NAME : NO_MATCH;
	if (!event_names_match(wanted, event->name))
		return NO_MATCH;
	unsigned levels = event_name_levels(wanted);
	struct bytes pmu = event_name_pmu(wanted);

	if (levels && !(levels & event->levels))
		return NO_MATCH;
	if ((levels && levels != event->levels) ||
	    (pmu.size && !bytes_equal(pmu, event_name_pmu(event->name))))
		return MATCH_OF_BASE_NAME;
	return MATCH_OF_LEVELS_AND_PMU;
}

static bool is_available(const struct source_event *event, bool has_counts)
{
	return has_counts ? !amount_is_empty(event->recorded) || event->span.first
	                  : !event->is_dummy;
}

/* An event that matches better is never replaced by another, even if it is empty. */
static const struct source_event *first_match(const struct source *source, const char *wanted,
                                              bool has_counts)
{
	const struct source_event *first = NULL;
	enum match least = MATCH_OF_BASE_NAME;

	vec_each(event, &source->events)
		if (!event->is_dummy)
			least = MAX(least, match_of(wanted, event));
	vec_each(event, &source->events)
		if (match_of(wanted, event) >= least && is_available(event, has_counts) &&
		    (!first || event->rank < first->rank))
			first = event;
	return first;
}

/* One event that was opened twice, as for two cgroups or with two filters. */
static bool are_twins(const struct source_event *a, const struct source_event *b)
{
	return a->type == b->type && a->config == b->config && a->levels == b->levels &&
	       same_string(a->name, b->name);
}

static bool are_split_over_cores(const struct source_event *a, const struct source_event *b)
{
	if (a->is_generic && a->type == b->type && (u32)a->config == (u32)b->config &&
	    a->config != b->config)
		return true;
	return event_names_split_over_cores(a->name, b->name);
}

/* Parts of one event that do not overlap: it was split over core types or privilege levels. */
static bool are_parts(const struct source_event *a, const struct source_event *b)
{
	bool levels_overlap = a->levels & b->levels;

	if (are_split_over_cores(a, b))
		return !levels_overlap || a->levels == b->levels;
	return !levels_overlap && a->type == b->type && a->config == b->config &&
	       bytes_equal(event_base_name(a->name), event_base_name(b->name));
}

/* Whether its samples can be added to those of the parts. It joins them unless it is a twin. */
static bool join_parts(event_vec *parts, const struct source_event *event)
{
	vec_each(part, parts)
		if (are_twins(*part, event))
			return true;
	vec_each(part, parts)
		if (!are_parts(*part, event))
			return false;
	vec_push(parts, event);
	return true;
}

static void choose_all_matches(struct event_choice *choice, const struct source *source,
                               const char *pattern)
{
	choice->pattern = pattern;
	vec_each(event, &source->events)
		if (match_of(pattern, event) != NO_MATCH &&
		    (!event->is_dummy || event == choice->first))
			choice->roles[event - source->events.items] = ROLE_SAMPLES;
}

static void choose_samples(struct event_choice *choice, const struct source *source,
                           const struct query *query, const char *wanted, bool has_counts)
{
	const struct source_event *first = first_match(source, wanted, has_counts);
	SCOPED(vec) event_vec parts = {0};

	if (!first)
		return;
	enum match match = match_of(wanted, first);
	bool keeps_levels_apart = query->keeps_levels_apart && !query->event;

	choice->first = first;
	if (event_name_is_pattern(wanted) && match != MATCH_OF_FULL_NAME) {
		choose_all_matches(choice, source, wanted);
		return;
	}
	vec_push(&parts, first);
	vec_each(event, &source->events) {
		bool is_allowed =
			(match == MATCH_OF_BASE_NAME || match_of(wanted, event) >= match) &&
			event->unit == first->unit &&
			!(keeps_levels_apart && event->levels != first->levels);

		if (query->takes_every_event || (is_allowed && join_parts(&parts, event)))
			choice->roles[event - source->events.items] = ROLE_SAMPLES;
	}
}

static const struct source_event *choose_waits(struct event_choice *choice,
                                               const struct source *source, const char *wanted)
{
	const struct source_event *best = NULL;

	vec_each(event, &source->events)
		if (event->waits > (best ? best->waits : WAITS_NONE) &&
		    (!wanted || event_names_match(wanted, event->name)))
			best = event;
	vec_each(event, &source->events)
		if (best && are_twins(best, event))
			choice->roles[event - source->events.items] = ROLE_WAITS;
	return best;
}

/* With no event named, a query about fields means the first event that has any. */
static const char *wanted_event(const struct source *source, const struct query *query,
                                bool has_counts)
{
	if (query->takes_first_column && source->events.count)
		return source->events.items[0].name;
	if (query->event)
		return source_has(source, HAS_EVENT_NAMES) ? query->event : NULL;
	if (query->measure == MEASURE_WALL)
		return first_match(source, "task-clock", false) ? "task-clock" : "cpu-clock";
	if (query->defaults_to_all_events && !query_uses_fields(query))
		return ALL_EVENTS;
	vec_each(event, &source->events)
		if (query_uses_fields(query) &&
		    (event->is_tracepoint || event->samples_have_fields) &&
		    is_available(event, has_counts))
			return event->name;
	return NULL;
}

static enum choice_problem choose(struct event_choice *choice, const struct source *source,
                                  const struct query *query, bool has_counts)
{
	const char *wanted = wanted_event(source, query, has_counts);

	if (query->measure == MEASURE_EVENT) {
		choose_samples(choice, source, query, wanted, has_counts);
		choice->with_fields = choice->first;
		return choice->first ? CHOICE_MADE : CHOICE_NO_EVENT;
	}
	choice->with_fields =
		choose_waits(choice, source, query->measure == MEASURE_WALL ? NULL : query->event);
	if (!choice->with_fields)
		return CHOICE_NO_WAITS;
	if (query->measure == MEASURE_OFF_CPU) {
		choice->first = choice->with_fields;
		return CHOICE_MADE;
	}
	choose_samples(choice, source, query, wanted, false);
	if (!choice->first || choice->first->unit != UNIT_NANOSECONDS ||
	    choice->first == choice->with_fields)
		return CHOICE_NO_CLOCK;
	return CHOICE_MADE;
}

struct event_choice choose_events(const struct source *source, const struct query *query,
                                  bool has_counts)
{
	struct event_choice choice = {.roles = NEW_ARRAY(u8, source->events.count)};
	struct query completed = *query;

	if (!query->event && query->measure == MEASURE_EVENT && !query->takes_every_event)
		completed.event = source->storage.event;
	choice.problem = choose(&choice, source, &completed, has_counts);
	return choice;
}

void event_choice_release(struct event_choice *choice)
{
	free(choice->roles);
}

bool event_choice_includes(const struct event_choice *choice, const struct source *source,
                           const struct context *context)
{
	enum wait_evidence evidence = source->events.items[context->event].waits;
	enum event_role role = choice->roles[context->event];

	/* A context switch is in the profile twice: as a sample, and as the wait that it starts. */
	if (evidence == WAITS_FROM_SWITCH_COUNTER || evidence == WAITS_FROM_SWITCH_TRACEPOINT)
		return role == (context->wait == NOT_WAITING ? ROLE_SAMPLES : ROLE_WAITS);
	return role != ROLE_NONE;
}

/* The loads and stores of each core type are events of their own, with the same fields. */
static bool have_same_memory_fields(const struct source_event *a, const struct source_event *b)
{
	size_t count = a->fields.types.count;

	return !a->is_tracepoint && !b->is_tracepoint && count && count == b->fields.types.count &&
	       same_string(a->fields.types.items->name, b->fields.types.items->name);
}

bool event_choice_has_fields(const struct event_choice *choice, const struct source_event *event)
{
	const struct source_event *chosen = choice->with_fields;

	return chosen && ((event->type == chosen->type && event->config == chosen->config) ||
	                  have_same_memory_fields(event, chosen));
}

void event_sum_add(struct event_sum *sum, const struct source_event *event)
{
	if (sum->name) {
		sum->names_differ |= !same_string(sum->name, event->name);
		sum->pmus_differ |=
			!bytes_equal(event_name_pmu(sum->name), event_name_pmu(event->name));
	}
	if (!sum->name || strcmp(event->name, sum->name) < 0)
		sum->name = event->name;
	sum->levels |= event->levels;
}

void event_sum_add_name(const struct event_sum *sum, struct text *name)
{
	struct bytes base = event_base_name(sum->name), pmu = event_name_pmu(sum->name);

	if (!sum->names_differ) {
		text_add(name, sum->name);
		return;
	}
	if (!sum->pmus_differ && pmu.size && !bytes_end_with(base, "/"))
		text_format(name, "%.*s/%.*s/", (int)pmu.size, pmu.data, (int)base.size, base.data);
	else
		text_add_bytes(name, base);
	if (sum->levels & LEVEL_USER && sum->levels & LEVEL_KERNEL)
		return;
	if (!bytes_end_with(text_bytes(name), "/"))
		text_add_char(name, ':');
	if (sum->levels & LEVEL_KERNEL)
		text_add_char(name, 'k');
	if (sum->levels & LEVEL_USER)
		text_add_char(name, 'u');
	if (sum->levels & LEVEL_HYPERVISOR)
		text_add_char(name, 'h');
}
