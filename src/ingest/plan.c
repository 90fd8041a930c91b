#include "ingest/plan.h"

#include "ingest/memory_fields.h"

static enum value_type value_type_of(const struct field *field)
{
	if (field->shape != FIELD_NUMBER)
		return VALUE_STRING;
	if (strchr(field->type, '*'))
		return VALUE_POINTER;
	return field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
}

static void load_fields(struct event_plan *plan, const struct capture *capture,
                        const struct event *event, struct source *source)
{
	struct source_event *described = &source->events.items[event->index];
	const struct tracepoint *tracepoint = &plan->tracepoint;

	if (!described->is_tracepoint && event->sample_type & SAMPLE_MEMORY_ACCESS) {
		plan->memory_type = event->sample_type;
		describe_memory_fields(event->sample_type, described);
		return;
	}
	if (!tracepoint_load(capture, event, &plan->tracepoint))
		return;
	vec_each(field, &tracepoint->fields)
		vec_push(&described->fields.types,
		         (struct field_type){source_string(source, field->name),
		                             value_type_of(field), field->is_task_state});
	memcpy(described->fields.state_letters, tracepoint->state_letters, TASK_STATE_BITS);
	described->samples_have_fields = event->sample_type & SAMPLE_RAW;
	if (!described->samples_have_fields)
		return;
	plan->state = tracepoint_field(tracepoint, bytes_of("prev_state"));
	plan->leaving_task = tracepoint_field(tracepoint, bytes_of("prev_pid"));
	plan->coming_task = tracepoint_field(tracepoint, bytes_of("next_pid"));
	plan->woken_task = tracepoint_field(tracepoint, bytes_of("pid"));
	plan->running_task = tracepoint_field(tracepoint, bytes_of("common_pid"));
	plan->flags = tracepoint_field(tracepoint, bytes_of("common_flags"));
}

static void plan_waits(struct plan *plan, const struct source *source,
                       const struct event_choice *choice)
{
	for (size_t i = 0; i < source->events.count; i++) {
		if (choice->roles[i] != ROLE_WAITS)
			continue;
		plan->has_waits = true;
		if (source->events.items[i].waits == WAITS_MEASURED)
			plan->events.items[i].counts_samples = true;
		else
			plan->events.items[i].starts_waits = true;
	}
}

static void plan_everything(struct plan *plan, struct source *source)
{
	SCOPED(event_choice)
	struct event_choice choice =
		choose_events(source, &(struct query){.measure = MEASURE_OFF_CPU}, false);

	plan_waits(plan, source, &choice);
	for (size_t i = 0; i < source->events.count; i++) {
		struct source_event *event = &source->events.items[i];

		plan->events.items[i].counts_samples = true;
		plan->events.items[i].reads_fields = event->samples_have_fields;
		/* A thread has one wait at a time, so only the best event's can be paired. */
		if (choice.roles[i] != ROLE_WAITS && event->waits != WAITS_MEASURED)
			event->waits = WAITS_NONE;
	}
}

/* An event that lacks the fields is not counted. The view says why, if it is the chosen one. */
static void plan_fields(struct event_plan *plan, const struct source_event *event,
                        const struct query *query)
{
	struct error left_to_the_view;

	if (!plan->counts_samples && !plan->starts_waits)
		return;
	plan->reads_fields = field_query_compile(&plan->fields, query, event, &left_to_the_view);
	plan->counts_samples &= plan->reads_fields;
	plan->starts_waits &= plan->reads_fields;
}

static bool is_other_event(const struct query *query, const struct source_event *event)
{
	vec_each(name, &query->other_events)
		if (event_pattern_matches(*name, event->name) ||
		    event_names_match(*name, event->name))
			return true;
	return false;
}

static void plan_query(struct plan *plan, const struct source *source, const struct query *query)
{
	SCOPED(event_choice) struct event_choice choice = choose_events(source, query, false);
	bool may_fall_back = query->measure == MEASURE_EVENT;

	if (choice.first)
		plan->expected_event = (u32)(choice.first - source->events.items);
	plan_waits(plan, source, &choice);
	for (size_t i = 0; i < source->events.count; i++) {
		const struct source_event *event = &source->events.items[i];
		struct event_plan *own = &plan->events.items[i];

		if (choice.roles[i] == ROLE_NONE && is_other_event(query, event)) {
			own->counts_samples = true;
			continue;
		}
		own->is_fallback = may_fall_back && choice.roles[i] == ROLE_NONE &&
		                   (!query->event || event_names_match(query->event, event->name));
		own->counts_samples |= choice.roles[i] == ROLE_SAMPLES || own->is_fallback;
		if (query_uses_fields(query) && (may_fall_back || choice.roles[i] == ROLE_WAITS))
			plan_fields(own, event, query);
	}
}

/* False if no event of that name can tell which thread was woken, and when. */
static bool choose_wakeups(struct plan *plan, const struct capture *capture, const char *name,
                           bool are_wanted)
{
	bool any = false;

	vec_each(event, &capture->events) {
		struct event_plan *own = &plan->events.items[event->index];

		if (own->woken_task && event->sample_type & SAMPLE_TIME &&
		    bytes_equal(event_base_name(event->name), bytes_of(name))) {
			own->wakes_threads = are_wanted;
			any = true;
		}
	}
	return any;
}

static void plan_wakers(struct plan *plan, const struct capture *capture, struct source *source)
{
	const struct request *request = plan->request;
	bool are_wanted =
		plan->has_waits && (!request->query || request->query->by_waker || request->wakers);

	/* Only the first is sure to be taken in the waker, and not on the woken thread's CPU. */
	if (choose_wakeups(plan, capture, "sched:sched_waking", are_wanted) ||
	    choose_wakeups(plan, capture, "sched:sched_wakeup", are_wanted)) {
		source->content |= HAS_WAKEUPS;
		plan->has_wakers = are_wanted;
	}
}

static void plan_parallelism(struct plan *plan, struct source *source)
{
	const struct query *query = plan->request->query;

	if (!source->waits.has_switch_records)
		return;
	source->content |= HAS_PARALLELISM;
	plan->has_parallelism = !query || query->weighs_latency;
}

void plan_make(struct plan *plan, const struct capture *capture, struct source *source,
               const struct request *request)
{
	*plan = (struct plan){request, .expected_event = NO_ID};
	vec_extend_to(&plan->events, capture->events.count);
	vec_each(event, &capture->events)
		load_fields(&plan->events.items[event->index], capture, event, source);
	if (request->query)
		plan_query(plan, source, request->query);
	else
		plan_everything(plan, source);
	plan_wakers(plan, capture, source);
	plan_parallelism(plan, source);
}

void plan_release(struct plan *plan)
{
	vec_each(event, &plan->events) {
		tracepoint_release(&event->tracepoint);
		field_query_release(&event->fields);
	}
	vec_free(&plan->events);
}

bool plan_counts_alike(const struct plan *a, const struct plan *b)
{
	for (size_t i = 0; i < a->events.count; i++) {
		const struct event_plan *first = &a->events.items[i], *second = &b->events.items[i];

		if (first->counts_samples != second->counts_samples ||
		    first->starts_waits != second->starts_waits ||
		    first->is_fallback != second->is_fallback)
			return false;
	}
	return a->expected_event == b->expected_event && a->has_waits == b->has_waits;
}

bool plan_counts(const struct plan *plan, const struct source *source, u32 event)
{
	const struct event_plan *own = &plan->events.items[event];

	if (own->is_fallback && plan->expected_event != NO_ID &&
	    source->events.items[plan->expected_event].recorded.samples)
		return false;
	return own->counts_samples;
}

static bool is_leaf(const struct field_query *fields, u32 field)
{
	vec_each(leaf, &fields->leaves)
		if (*leaf == field)
			return true;
	return false;
}

static bool is_asked_for(const struct field_query *fields, u32 field)
{
	vec_each(term, &fields->condition.terms)
		if (term->string && term->field == field)
			return true;
	return is_leaf(fields, field);
}

static u32 intern_field(const struct tracepoint *tracepoint, const struct field *field,
                        struct bytes raw, struct profile *profile)
{
	struct bytes value = field_bytes(tracepoint, field, raw);
	SCOPED(text) struct text hex = {0};

	if (field->shape == FIELD_STRING)
		return intern(&profile->strings, value);
	for (size_t i = 0; i < value.size; i++)
		text_format(&hex, "%02x", value.data[i]);
	return intern(&profile->strings, text_bytes(&hex));
}

void plan_read_fields(const struct plan *plan, u32 event, const struct sample *sample,
                      struct profile *profile, u64_vec *values)
{
	const struct event_plan *own = &plan->events.items[event];
	const struct tracepoint *tracepoint = &own->tracepoint;
	struct bytes raw = sample->raw;

	values->count = 0;
	if (own->memory_type)
		read_memory_fields(own->memory_type, sample, profile, values);
	for (u32 i = 0; i < tracepoint->fields.count; i++) {
		const struct field *field = &tracepoint->fields.items[i];
		u64 value = 0;

		if (field->shape == FIELD_NUMBER)
			value = field_number(tracepoint, field, raw);
		else if (!plan->request->query || is_asked_for(&own->fields, i))
			value = intern_field(tracepoint, field, raw, profile);
		vec_push(values, value);
	}
}

void plan_clear_unused_fields(const struct plan *plan, u32 event, u64_vec *values)
{
	for (u32 i = 0; plan->request->query && i < values->count; i++)
		if (!is_leaf(&plan->events.items[event].fields, i))
			values->items[i] = 0;
}
