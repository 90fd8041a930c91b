#include "cli/view_checks.h"

#include <inttypes.h>

#include "analysis/ranking.h"
#include "analysis/ratio.h"
#include "cli/advice.h"
#include "cli/support.h"

static void explain_no_event(const struct session *session, const struct view_source *added,
                             struct error *why)
{
	const struct source *source = added->source;
	const char *wanted = added->event ? added->event->name : session->options.query.event;
	SCOPED(text) struct text others = {0};

	if (!wanted && source->storage.event) {
		error_set(why, "has no samples of '%s', for which it was stored",
		          source->storage.event);
		return;
	}
	vec_each(event, &source->events) {
		if (amount_is_empty(event->recorded) || event->is_left_out)
			continue;
		text_format(&others, "%s%s", others.count ? ", " : "", event->name);
		if (source_has(source, HAS_RECORDS))
			text_format(&others, " (%" PRIu64 ")", event->recorded.samples);
	}
	if (others.count && wanted && !source_has(source, HAS_SAMPLE_ORDER))
		error_set(why, "has no sample type '%s'; it has %s", wanted, text_string(&others));
	else if (others.count && wanted)
		error_set(why, "has no samples of '%s'; it has samples of %s", wanted,
		          text_string(&others));
	else
		error_set(why, "%s",
		          source->why_empty ? source->why_empty : "has no stacks with any weight");
}

/* The filter has also met the samples of events that were not chosen in the end. */
static u64 chosen_events(const struct source *source, const struct query *query)
{
	SCOPED(event_choice) struct event_choice choice = choose_events(source, query, true);
	u64 events = 0;

	for (size_t i = 0; i < source->events.count; i++)
		if (choice.roles[i] != ROLE_NONE)
			events |= EVENT_BIT(i);
	return events;
}

static void explain_thread_filter(const struct thread_filter *threads, u64 events,
                                  struct error *why)
{
	SCOPED(text) struct text values = {0};

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		SCOPED(text) struct text list = {0};

		thread_filter_list_values(threads, trait, events, &list);
		if (list.count)
			text_format(&values, "; %s could be %s", trait_option(trait),
			            text_string(&list));
	}
	if (!values.count && threads->drops_idle)
		text_add(&values, "; all are idle");
	error_set(why, "no sample matches the filters%s", text_string(&values));
}

void explain_empty(const struct session *session, const struct view_source *added,
                   struct error *why)
{
	const struct query *query = &session->options.query;

	if (added->emptiness == EMPTY_NO_EVENT) {
		explain_no_event(session, added, why);
	} else if (query->threads) {
		explain_thread_filter(query->threads, chosen_events(added->source, query), why);
	} else if (query->condition && added->event) {
		error_set(
			why,
			"no sample of %s matches --where; --field shows the values that there are",
			added->event->name);
	} else if (added->source->storage.filters) {
		error_set(why, "has no such sample: it was stored with %s",
		          added->source->storage.filters);
	} else {
		error_set(why, "has no wait that ended during the recording");
		why->advice = ADVICE_RECORD_WAITS;
		spell_out_advice(why);
	}
}

void explain_out_of_range(const struct source *source, struct error *why)
{
	error_set(why, "--time lies outside the capture, whose range is 0,%.3f (@%.6f,@%.6f)",
	          (double)(source->recording_end - source->recording_start) / NS_PER_SECOND,
	          (double)source->recording_start / NS_PER_SECOND,
	          (double)source->recording_end / NS_PER_SECOND);
}

/* The first that has samples and, with `in_range`, whose recording the time range meets. */
static const struct view_source *first_with_samples(const struct view *view, bool in_range)
{
	vec_each(source, &view->sources)
		if (source->emptiness == NOT_EMPTY && !(in_range && source->is_out_of_range))
			return source;
	return NULL;
}

static bool refuse_empty_sources(struct session *session, const struct view *view)
{
	const struct view_source *first = view->sources.items;
	struct error why;

	explain_empty(session, first, &why);
	return FAIL(&session->error, "%s: %s%s", first->source->name, why.message,
	            view->sources.count > 1 ? "; nor has any other input a sample to show" : "");
}

static const char *name_filters(const struct rules *rules)
{
	if (!rules_have(rules, RULE_IGNORE))
		return "--focus";
	return rules_have(rules, RULE_FOCUS) ? "--focus and --ignore" : "--ignore";
}

static bool refuse_empty_view(struct session *session, const struct view *view,
                              struct view_needs needs)
{
	struct error *error = &session->error;
	SCOPED(text) struct text widest = {0};

	if (!first_with_samples(view, true)) {
		const struct source *source = first_with_samples(view, false)->source;

		explain_out_of_range(source, error);
		return FAIL_ABOUT(error, source->name);
	}
	if (view->tree.nodes.count == 1) {
		list_widest_dropped(view, &widest);
		error_set(error, "no stack matches %s%s", name_filters(session->options.rules),
		          text_string(&widest));
	} else {
		const char *kept =
			rules_have_filters(session->options.rules) ? " that the filters keep" : "";
		const char *hint = "timeline shows where they are";

		if (first_with_samples(view, true)->event->has_totals)
			hint = "perf record --off-cpu gives short waits no time";
		error_set(error, "has no sample %s --time %s%s; %s",
		          needs.outside_range ? "outside" : "within", session->settings->time, kept,
		          hint);
	}
	if (view->sources.items->source->storage.filters) {
		SCOPED(memory) char *cause = string_copy(bytes_of(error->message));

		error_set(error, "%s (it was stored with %s)", cause,
		          view->sources.items->source->storage.filters);
	}
	return fail_about_view(view, error);
}

bool check_view(struct session *session, const struct view *view, struct view_needs needs)
{
	const struct query *query = &session->options.query;
	struct amount total = view_total(view);
	/* A capture with no samples can still be described. */
	bool describes = session->settings->command == &command_info;

	if (!first_with_samples(view, false))
		return (describes && !query->event && !query->threads) ||
		       refuse_empty_sources(session, view);
	if (amount_is_empty(total) || !first_with_samples(view, true))
		return refuse_empty_view(session, view, needs);
	vec_each(other, &view->others)
		total.weight = MAX(total.weight, ratio_scale_of(view, other).other.weight);
	/* Sums stick at the largest number, and shares of such a sum would be wrong. */
	return total.weight < UINT64_MAX || describes || FAIL(&session->error, WEIGHTS_OVERFLOW) ||
	       fail_about_view(view, &session->error);
}
