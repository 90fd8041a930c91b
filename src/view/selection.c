#include "view/selection.h"

/* Weights are whole numbers, so that much of a smaller one would be lost in rounding. */
#define LEAST_DIVISIBLE_PERIOD 1000

const u64 *selection_values(const struct selection *selection, const struct context *context)
{
	const struct profile *profile = selection->profile;

	if (!event_choice_has_fields(&selection->events,
	                             &profile->source.events.items[context->event]))
		return NULL;
	return context_values(profile, context);
}

static bool passes_thread_filter(const struct profile *profile, struct thread_filter *filter,
                                 const struct context *context)
{
	struct profile_thread thread = {NO_ID, NO_ID, NO_ID, NO_ID};

	if (context->thread != NO_ID)
		thread = profile->threads.rows.items[context->thread];
	return thread_filter_accepts(
		filter, &(struct traits){profile_string(profile, thread.name),
	                                 profile_string(profile, context->cgroup), thread.pid,
	                                 thread.tid, context->cpu, context->event});
}

bool selection_filters_pass(const struct selection *selection, const struct context *context)
{
	const struct profile *profile = selection->profile;
	struct thread_filter *filter = selection->query->threads;

	if (profile->has_query_applied)
		return true;
	if (filter && !passes_thread_filter(profile, filter, context))
		return false;
	const u64 *values = selection_values(selection, context);

	return !values || condition_holds(&selection->fields.condition, selection->fields.fields,
	                                  values, &profile->strings);
}

/* A wait that has a waker counts either whole or in its parts. */
static bool is_chosen_part(const struct query *query, const struct context *context)
{
	if (query->by_waker)
		return context->part != WAIT_WHOLE || context->waker.kind == NO_WAKER;
	return context->part == WAIT_WHOLE;
}

static bool is_selected(const struct selection *selection, const struct context *context)
{
	return is_chosen_part(selection->query, context) &&
	       event_choice_includes(&selection->events, &selection->profile->source, context) &&
	       selection_filters_pass(selection, context);
}

struct amount selection_weigh(const struct selection *selection, u32 total, struct amount amount)
{
	const struct profile *profile = selection->profile;

	if (selection->weighs_samples) {
		amount.weight = amount.samples;
	} else if (selection->query->weighs_latency && !profile->has_query_applied) {
		u32 context = profile->totals.items[total].context;

		amount.weight /= MAX(profile->contexts.rows.items[context].parallelism, 1);
	} else if (selection->fields.weight != NO_ID && !profile->has_query_applied) {
		const u64 *values = selection_values(
			selection,
			&profile->contexts.rows.items[profile->totals.items[total].context]);

		if (values)
			amount.weight = saturating_product(
				field_query_weight(&selection->fields, values), amount.samples);
	}
	amount.weight = saturating_product(amount.weight, selection->factor);
	return amount;
}

static bool refuse_without_waits(const struct source *source, struct error *error)
{
	vec_each(event, &source->events)
		if (event_names_match("sched:sched_switch", event->name) &&
		    (event->by_frequency || event->period > 1))
			return FAIL_WITH(error, ADVICE_RECORD_EVERY_SWITCH,
			                 "has only a sample of its context switches, so most waits "
			                 "are missing");
	return FAIL_WITH(error, ADVICE_RECORD_WAITS, "does not tell how long threads waited");
}

static bool check_waits(const struct selection *selection, struct error *error)
{
	const struct wait_counts *waits = &selection->profile->source.waits;
	const struct source_event *event = selection->events.with_fields;

	if (selection->events.problem == CHOICE_NO_WAITS)
		return refuse_without_waits(&selection->profile->source, error);
	if (selection->events.problem == CHOICE_NO_CLOCK)
		return FAIL_WITH(error, ADVICE_RECORD_CLOCK,
		                 "has no time on the CPU beside its waits");
	if (event->waits == WAITS_MEASURED || waits->has_switch_records)
		return true;
	if (!event->samples_have_fields && !waits->ended)
		return FAIL(error, "the fields of %s are not in the capture", event->name);
	/* Within one process, a thread is seen to run again only when another of its threads
	 * makes way. */
	return waits->unpaired <= waits->ended / 10 ||
	       FAIL_WITH(error, ADVICE_RECORD_WAIT_ENDS,
	                 "has the starts of waits but not their ends, so their lengths cannot be "
	                 "known");
}

static bool check_wakers(const struct selection *selection, struct error *error)
{
	if (selection->events.with_fields->waits == WAITS_MEASURED)
		return FAIL_WITH(error, ADVICE_RECORD_WAKERS,
		                 "has the lengths of waits but not their switches, so their wakers "
		                 "cannot be known");
	return source_has(&selection->profile->source, HAS_WAKEUPS) ||
	       FAIL_WITH(error, ADVICE_RECORD_WAKERS, "does not tell what woke its threads");
}

static bool check_event_has_latency(const struct source_event *event, struct error *error)
{
	if (!event_has_latency(event))
		return FAIL_WITH(error, ADVICE_CHOOSE_EVENT,
		                 "%s does not measure work on a CPU, and so has no latency",
		                 event->name);
	return event->recorded.weight / event->recorded.samples >= LEAST_DIVISIBLE_PERIOD ||
	       FAIL_WITH(error, ADVICE_CHOOSE_EVENT,
	                 "the samples of %s weigh too little to be divided among threads",
	                 event->name);
}

static bool check_latency(const struct selection *selection, struct error *error)
{
	const struct source *source = &selection->profile->source;

	if (!source_has(source, HAS_PARALLELISM))
		return FAIL_WITH(error, ADVICE_RECORD_LATENCY,
		                 "does not tell how many threads were running");
	vec_each(event, &source->events)
		if (selection->events.roles[event - source->events.items] != ROLE_NONE &&
		    event->recorded.samples && !check_event_has_latency(event, error))
			return false;
	return true;
}

/* Each sample is rounded by itself, so a total's latency does not follow from its weight. */
static void add_up_latency(struct selection *selection)
{
	const struct profile *profile = selection->profile;
	SCOPED(memory) u64 *weights = NEW_ARRAY(u64, profile->totals.count);
	SCOPED(sample_reader) struct sample_reader reader = sample_reader_start(&profile->samples);

	for (struct profile_sample sample; sample_reader_next(&reader, &sample);) {
		struct amount amount =
			selection_weigh(selection, sample.total, (struct amount){sample.weight, 1});

		weights[sample.total] = saturating_add(weights[sample.total], amount.weight);
	}
	vec_each(selected, &selection->totals)
		selected->amount.weight = weights[selected->total];
}

static bool check_events_were_stored(const struct selection *selection, struct error *error)
{
	const struct source *source = &selection->profile->source;

	vec_each(event, &source->events)
		if (event->is_left_out && !amount_is_empty(event->recorded) &&
		    selection->events.roles[event - source->events.items] != ROLE_NONE)
			return FAIL(error, "the samples of %s were left out when it was stored",
			            event->name);
	return true;
}

static bool check_events_are_alike(const struct selection *selection, struct error *error)
{
	const struct source *source = &selection->profile->source;
	const struct source_event *first = selection->events.first;

	vec_each(event, &source->events) {
		if (selection->events.roles[event - source->events.items] != ROLE_SAMPLES ||
		    amount_is_empty(event->recorded))
			continue;
		if (query_uses_fields(selection->query) &&
		    !event_choice_has_fields(&selection->events, event))
			return FAIL_WITH(error, ADVICE_CHOOSE_EVENT,
			                 "%s and %s have different fields", first->name,
			                 event->name);
		bool is_same_unit = event->unit == first->unit &&
		                    (event->unit_name == first->unit_name ||
		                     same_string(event->unit_name, first->unit_name));

		if (!is_same_unit && !selection->weighs_samples)
			return FAIL_WITH(error, ADVICE_CHOOSE_LIKE_EVENTS,
			                 "%s and %s count different things, which cannot be added",
			                 first->name, event->name);
	}
	return true;
}

bool select_totals(struct selection *selection, const struct profile *profile,
                   const struct query *query, u64 factor, struct error *error)
{
	const struct source *source = &profile->source;

	*selection = (struct selection){profile,
	                                query,
	                                choose_events(source, query, true),
	                                .fields.weight = NO_ID,
	                                .weighs_samples = query->weighs_samples &&
	                                                  source_has(source, HAS_SAMPLE_COUNTS),
	                                .factor = factor};
	if (!query->takes_every_event && !check_events_were_stored(selection, error))
		return false;
	if (query->measure != MEASURE_EVENT && !check_waits(selection, error))
		return false;
	if (selection->events.pattern && !check_events_are_alike(selection, error))
		return false;
	if (query->by_waker && !check_wakers(selection, error))
		return false;
	if (query->weighs_latency && !check_latency(selection, error))
		return false;
	if (!selection->events.with_fields)
		return true;
	if (!field_query_compile(&selection->fields, query, selection->events.with_fields, error))
		return false;
	SCOPED(memory) bool *verdicts = NEW_ARRAY(bool, profile->contexts.rows.count);

	for (size_t i = 0; i < profile->contexts.rows.count; i++)
		verdicts[i] = is_selected(selection, &profile->contexts.rows.items[i]);
	vec_reserve(&selection->totals, profile->totals.count);
	for (u32 i = 0; i < profile->totals.count; i++) {
		const struct total *total = &profile->totals.items[i];

		if (verdicts[total->context] && !amount_is_empty(total->amount))
			vec_push(&selection->totals,
			         (struct selected_total){i, .amount = selection_weigh(
								    selection, i, total->amount)});
	}
	if (query->weighs_latency && !profile->has_query_applied)
		add_up_latency(selection);
	return true;
}

void selection_release(struct selection *selection)
{
	event_choice_release(&selection->events);
	field_query_release(&selection->fields);
	vec_free(&selection->totals);
}
