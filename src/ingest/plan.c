#include "ingest/plan.h"

#include <inttypes.h>

/* How well an event answers to the name that was asked for, from worst to best. */
enum match { NO_MATCH, MATCH_OF_BASE_NAME, MATCH_OF_MODES_AND_PMU, MATCH_OF_FULL_NAME };

static enum match match_of(const char *wanted, const struct event *event)
{
	if (!wanted)
		return MATCH_OF_BASE_NAME;
	if (same_string(wanted, event->name))
		return MATCH_OF_FULL_NAME;
	if (!event_names_match(wanted, event->name))
		return NO_MATCH;
	unsigned levels = event_name_levels(wanted);
	struct bytes pmu = event_name_pmu(wanted);

	if ((levels && levels != event_levels(event)) ||
	    (pmu.size && !bytes_equal(pmu, event_name_pmu(event->name))))
		return MATCH_OF_BASE_NAME;
	return MATCH_OF_MODES_AND_PMU;
}

static enum match best_match(const struct capture *capture, const char *wanted)
{
	enum match best = NO_MATCH;

	vec_each(event, &capture->events) {
		enum match match = event_is_dummy(event) ? NO_MATCH : match_of(wanted, event);

		best = MAX(best, match);
	}
	return best;
}

/* An event that matches better is never replaced by another, even if it is empty. */
static const struct event *first_match(const struct capture *capture, const char *wanted,
                                       const struct amount *totals)
{
	enum match least = MAX(best_match(capture, wanted), MATCH_OF_BASE_NAME);

	vec_each(event, &capture->events)
		if (match_of(wanted, event) >= least &&
		    (totals ? totals[event->index].samples > 0 : !event_is_dummy(event)))
			return event;
	return NULL;
}

typedef VEC(const struct event *) event_vec;

/* Whether its samples can be added to those of the parts. It joins them unless it is a twin. */
static bool join_parts(event_vec *parts, const struct event *event)
{
	vec_each(part, parts)
		if (events_are_twins(*part, event))
			return true;
	vec_each(part, parts)
		if (!events_are_parts(*part, event))
			return false;
	vec_push(parts, event);
	return true;
}

static void choose_samples(struct plan *plan, const struct capture *capture,
                           const struct profile_options *options, const char *wanted,
                           const struct amount *totals)
{
	const struct event *first = plan->event = first_match(capture, wanted, totals);
	SCOPED(vec) event_vec parts = {0};

	if (!first)
		return;
	enum match match = match_of(wanted, first);
	/* The perf pipeline takes cycles:u and cycles:k for two events, and shows the first. */
	bool keeps_modes_apart = options->like_perf && !options->event;

	vec_push(&parts, first);
	vec_each(event, &capture->events) {
		bool is_allowed =
			(match == MATCH_OF_BASE_NAME || match_of(wanted, event) >= match) &&
			event_unit(event) == event_unit(first) &&
			!(keeps_modes_apart && event_levels(event) != event_levels(first));

		if (options->every_event || (is_allowed && join_parts(&parts, event)))
			plan->roles[event->index] = ROLE_SAMPLE;
	}
}

/* A context-switches event misses switches unless it samples every one. */
static int worth_for_waits(const struct event *event, bool has_switch_records)
{
	if (same_string(event->name, OFF_CPU_EVENT))
		return 3;
	if (!event_is_context_switch(event) || !(event->sample_type & SAMPLE_TIME))
		return 0;
	return event->type == EVENT_TRACEPOINT
	               ? 2
	               : has_switch_records && !event->by_frequency && event->period == 1;
}

static const struct event *choose_waits(struct plan *plan, const struct capture *capture,
                                        const char *wanted, struct error *error)
{
	const struct event *best = NULL;
	int best_worth = 0;

	vec_each(event, &capture->events)
		plan->has_switch_records |= event->records_switches;
	vec_each(event, &capture->events) {
		if (worth_for_waits(event, plan->has_switch_records) > best_worth &&
		    (!wanted || event_names_match(wanted, event->name))) {
			best = event;
			best_worth = worth_for_waits(event, plan->has_switch_records);
		}
	}
	if (!best) {
		error_set(error, "does not tell how long threads waited; " WAIT_REMEDY);
		return NULL;
	}
	vec_each(event, &capture->events)
		if (events_are_twins(best, event))
			plan->roles[event->index] =
				same_string(best->name, OFF_CPU_EVENT) ? ROLE_WAIT : ROLE_SWITCH;
	return best;
}

static bool choose_fields(struct plan *plan, const struct capture *capture,
                          const struct event *event, const struct profile_options *options,
                          struct error *error)
{
	bool is_asked_for = options->fields.count || options->where || options->weight_field;

	if (!is_asked_for &&
	    !(plan->roles[event->index] == ROLE_SWITCH && event->type == EVENT_TRACEPOINT))
		return true;
	if (!tracepoint_load(capture, event, &plan->tracepoint) ||
	    !(event->sample_type & SAMPLE_RAW)) {
		/* Switch records give the times; only the reasons for the waits are lost. */
		plan->tracepoint.fields.count = 0;
		return (!is_asked_for && plan->has_switch_records) ||
		       FAIL(error,
		            event->type == EVENT_TRACEPOINT
		                    ? "the fields of %s are not in the capture"
		                    : "%s is no tracepoint, so it has no fields for --field, "
		                      "--weight or --where",
		            event->name);
	}
	vec_each(name, &options->fields) {
		vec_push(&plan->leaves,
		         tracepoint_require_field(&plan->tracepoint, bytes_of(*name), error));
		if (!vec_last(&plan->leaves))
			return false;
	}
	if (options->weight_field &&
	    !(plan->weight = tracepoint_require_field(&plan->tracepoint,
	                                              bytes_of(options->weight_field), error)))
		return false;
	if (plan->weight && plan->weight->shape != FIELD_NUMBER)
		return FAIL(error, "the field %s is not a number, so it cannot be a weight",
		            plan->weight->name);
	return !options->where ||
	       condition_parse(options->where, &plan->tracepoint, &plan->where, error);
}

static bool check_grouping(const struct event *event, enum grouping root, struct error *error)
{
	if (root == ROOT_CPU && !(event->sample_type & SAMPLE_CPU))
		return FAIL(error, "does not record CPUs; perf record --sample-cpu does");
	return root != ROOT_CGROUP || event->sample_type & SAMPLE_CGROUP ||
	       FAIL(error, "does not record cgroups; perf record --all-cgroups does");
}

/* With no -e, options about fields mean the first event that has any. */
static const char *wanted_event(const struct capture *capture,
                                const struct profile_options *options, const struct amount *totals)
{
	if (options->event)
		return options->event;
	if (options->wall)
		return first_match(capture, "task-clock", NULL) ? "task-clock" : "cpu-clock";
	vec_each(event, &capture->events)
		if ((options->fields.count || options->where || options->weight_field) &&
		    event->type == EVENT_TRACEPOINT && (!totals || totals[event->index].samples))
			return event->name;
	return NULL;
}

bool plan_make(struct plan *plan, const struct capture *capture,
               const struct profile_options *options, const struct amount *totals,
               struct error *error)
{
	const struct event *waits = NULL;

	*plan = (struct plan){.roles = NEW_ARRAY(u8, capture->events.count)};
	if ((options->off_cpu || options->wall) &&
	    !(waits = choose_waits(plan, capture, options->wall ? NULL : options->event, error)))
		return false;
	if (!waits || options->wall)
		choose_samples(plan, capture, options, wanted_event(capture, options, totals),
		               options->wall ? NULL : totals);
	if (options->wall &&
	    (!plan->event || event_unit(plan->event) != UNIT_NANOSECONDS || plan->event == waits))
		return FAIL(error,
		            "--wall needs time on the CPU too; record with -e cpu-clock as well");
	if (waits && !options->wall)
		plan->event = waits;
	return !plan->event ||
	       (check_grouping(plan->event, options->root, error) &&
	        choose_fields(plan, capture, waits ? waits : plan->event, options, error));
}

void plan_release(struct plan *plan)
{
	free(plan->roles);
	tracepoint_release(&plan->tracepoint);
	condition_release(&plan->where);
	vec_free(&plan->leaves);
}

void plan_add_event_name(const struct plan *plan, const struct capture *capture, struct text *name)
{
	bool has_one_name = true, has_one_pmu = true;
	unsigned levels = 0;

	vec_each(event, &capture->events) {
		if (plan->roles[event->index] == ROLE_NONE)
			continue;
		has_one_name &= same_string(event->name, plan->event->name);
		has_one_pmu &=
			bytes_equal(event_name_pmu(event->name), event_name_pmu(plan->event->name));
		levels |= event_levels(event);
	}
	if (has_one_name) {
		text_add(name, plan->event->name);
		return;
	}
	struct bytes base = event_base_name(plan->event->name),
		     pmu = event_name_pmu(plan->event->name);
	bool names_pmu = has_one_pmu && pmu.size && !bytes_end_with(base, "/");

	if (names_pmu)
		text_format(name, "%.*s/%.*s/", (int)pmu.size, pmu.data, (int)base.size, base.data);
	else
		text_add_bytes(name, base);
	if (levels & LEVEL_USER && levels & LEVEL_KERNEL)
		return;
	text_add(name, bytes_end_with(text_bytes(name), "/") ? "" : ":");
	text_format(name, "%s%s%s", levels & LEVEL_KERNEL ? "k" : "",
	            levels & LEVEL_USER ? "u" : "", levels & LEVEL_HYPERVISOR ? "h" : "");
}

void explain_no_samples(const struct capture *capture, const char *wanted,
                        const struct amount *totals, const struct notes *damage,
                        struct error *error)
{
	SCOPED(text) struct text others = {0};

	vec_each(event, &capture->events)
		if (totals[event->index].samples)
			text_format(&others, "%s%s (%" PRIu64 ")", others.count ? ", " : "",
			            event->name, totals[event->index].samples);
	if (others.count)
		error_set(error, "has no samples of '%s'; it has samples of %s", wanted,
		          text_string(&others));
	else if (capture->has_aux_trace)
		error_set(error, "has no samples, only AUX trace (Intel PT, SPE or the like); perf "
		                 "inject --itrace=i100usg --strip makes samples of it");
	else if (capture->wants_streams && capture->streams.count == 1)
		error_set(error, "has no samples: it is the header of a perf record --threads "
		                 "directory, and its data.N files are not beside it");
	else if (capture->unfinished && !damage->count)
		error_set(error, "has no samples: perf was killed before its first flush, while "
		                 "they were all still in its buffer");
	else if (capture->damage.count || damage->count)
		error_set(error, "has no complete samples: %s",
		          capture->damage.count && !capture->unfinished ? capture->damage.items[0]
		                                                        : damage->items[0]);
	else if (capture->is_stat)
		error_set(error, "has no samples: it holds the counts of perf stat record");
	else
		error_set(error, "has no samples; the program may have ended too soon, or never "
		                 "run on a CPU");
}

enum unit event_unit(const struct event *event)
{
	if (event->by_frequency && !(event->sample_type & (SAMPLE_PERIOD | SAMPLE_READ)))
		return UNIT_SAMPLES;
	return event_counts_nanoseconds(event) ? UNIT_NANOSECONDS : UNIT_EVENTS;
}
