#include "ingest/ingestion.h"

#include "ingest/description.h"
#include "ingest/interrupts.h"
#include "profile/assembly.h"

/* Each refutation can uncover another, further up the stacks; this many readings is plenty. */
#define MOST_READINGS 6
/* A capture that stays as it is changes the plan once for its events, and once for its series. */
#define MOST_NEW_PLANS 2
#define LONGEST_PAUSE_IN_SERIES (600 * NS_PER_SECOND)

/* Whether the frames that a walk finds depend on the files of the modules. */
static bool walks_use_files(const struct analysis *analysis)
{
	enum stack_method method = event_stack_method(analysis->plan.event);

	return method == STACKS_DWARF || analysis->plan.event->precision ||
	       (method == STACKS_FRAME_POINTER && analysis->capture.arch == ARCH_ARM64);
}

/* Only reading tells which events have samples. Sets `changed` if that calls for another reading.
 */
static bool plan_again(struct analysis *analysis, bool *changed, struct error *error)
{
	SCOPED(plan) struct plan before = analysis->plan;
	const struct amount *totals = analysis->reading.event_totals;
	bool ok = plan_make(&analysis->plan, &analysis->capture, analysis->reading.options, totals,
	                    error);

	*changed = false;
	for (size_t i = 0; i < analysis->capture.events.count; i++)
		*changed |= before.roles[i] != analysis->plan.roles[i] && totals[i].samples;
	return ok;
}

/* Passes verdict on the files. False if the stacks relied on one that has fallen. */
static bool settle(struct analysis *analysis, struct pool *pool, bool is_last_reading)
{
	const struct reading *reading = &analysis->reading;

	location_index_build(&analysis->locations_seen, &reading->tallies, &analysis->modules,
	                     analysis->resolver, reading->machine.kernel_image);
	if (analysis->plan.event &&
	    location_index_check_files(&analysis->locations_seen, pool,
	                               walks_use_files(analysis)) &&
	    !is_last_reading)
		return false;
	correct_interrupted_frames(&analysis->locations_seen, &reading->tallies);
	return true;
}

/* The kernel numbers events anew for each recording, so equal ids on one host mean one recording.
 */
static bool same_recording(const struct capture *a, const struct capture *b)
{
	const u64_vec *first = &a->sample_ids.keys, *second = &b->sample_ids.keys;

	return same_string(a->host, b->host) && same_string(a->kernel, b->kernel) && first->count &&
	       first->count == second->count &&
	       memcmp(first->items, second->items, first->count * sizeof(u64)) == 0;
}

static bool follows_on(const struct reading *reading, const struct reading *before)
{
	return !reading->first_time || !before->first_time ||
	       (reading->first_time > before->first_time &&
	        reading->first_time < before->last_time + LONGEST_PAUSE_IN_SERIES);
}

bool analysis_run(struct analysis *analysis, const struct input *input,
                  const struct analysis *previous, const struct profile_options *options,
                  const struct resources *resources, struct error *error)
{
	const struct waits *waits = &analysis->reading.waits;

	*analysis = (struct analysis){.modules.capture = &analysis->capture};
	if (!capture_open(input, &analysis->capture, error) ||
	    !plan_make(&analysis->plan, &analysis->capture, options, NULL, error))
		return false;
	analysis->resolver = resolver_create(resources->symbols, &analysis->capture);
	if (previous && !same_recording(&analysis->capture, &previous->capture))
		previous = NULL;
	for (int readings = 1;; readings++) {
		bool changed;

		reading_run(&analysis->reading, &analysis->modules, analysis->resolver,
		            previous ? &previous->reading.machine : NULL, &analysis->plan, options,
		            resources);
		if (analysis->reading.saw_rewrite || readings > MOST_READINGS + MOST_NEW_PLANS)
			return FAIL(error, "changed while it was being read");
		if (!plan_again(analysis, &changed, error))
			return false;
		if (previous && !follows_on(&analysis->reading, &previous->reading)) {
			previous = NULL;
			changed = true;
		}
		if (!changed && settle(analysis, resources->pool, readings >= MOST_READINGS))
			break;
		location_index_release(&analysis->locations_seen);
		reading_release(&analysis->reading);
	}
	/* Within one process, a thread is seen to run again only when another of its threads makes
	 * way. */
	return analysis->plan.has_switch_records || waits->unpaired <= waits->ended / 10 ||
	       FAIL(error, "has the starts of waits but not their ends, so their lengths cannot be "
	                   "known; " WAIT_REMEDY);
}

void analysis_release(struct analysis *analysis)
{
	location_index_release(&analysis->locations_seen);
	reading_release(&analysis->reading);
	plan_release(&analysis->plan);
	resolver_destroy(analysis->resolver);
	module_table_release(&analysis->modules);
	capture_release(&analysis->capture);
}

bool analysis_has_samples(const struct analysis *analysis, struct error *error)
{
	const struct reading *reading = &analysis->reading;
	const struct profile_options *options = reading->options;
	const struct event *event = analysis->plan.event;

	if (reading->counted)
		return true;
	if (!event || !reading->event_totals[event->index].samples)
		explain_no_samples(&analysis->capture, event ? event->name : options->event,
		                   reading->event_totals, &reading->damage, error);
	else if (options->selection)
		selection_explain(options->selection, error);
	else if (options->where)
		error_set(
			error,
			"no sample of %s matches --where; --field shows the values that there are",
			event->name);
	else
		error_set(error, "has no wait that ended during the recording; " WAIT_REMEDY);
	return false;
}

static bool accept_event(struct profile *profile, const struct analysis *analysis,
                         struct error *error)
{
	const struct profile_options *options = analysis->reading.options;
	const struct event *event = analysis->plan.event;
	enum unit unit = options->weight_field ? UNIT_EVENTS : event_unit(event);
	SCOPED(text) struct text name = {0};

	plan_add_event_name(&analysis->plan, &analysis->capture, &name);
	if (options->off_cpu || options->wall)
		unit = UNIT_NANOSECONDS;
	profile->weight_name = profile_copy(profile, options->weight_field);
	return profile_accept_event(profile,
	                            options->wall      ? WALL_EVENT
	                            : options->off_cpu ? "off-cpu"
	                                               : text_string(&name),
	                            options->weigh_samples ? UNIT_SAMPLES : unit, error);
}

bool profile_add_analysis(struct profile *profile, const struct analysis *analysis,
                          const struct resources *resources, struct error *error)
{
	const struct profile_options *options = analysis->reading.options;
	struct source *source = profile_add_source(profile, analysis->capture.input->name);
	SCOPED(naming) struct naming naming = {0};

	if (analysis->plan.event && !accept_event(profile, analysis, error))
		return false;
	naming_run(&naming, &analysis->locations_seen, options, resources, profile);
	assemble(&analysis->reading, &analysis->locations_seen, &naming, profile, source);
	describe_source(profile, analysis, source);
	return true;
}
