#include "profile/build.h"

#include "profile/assembly.h"
#include "profile/interrupts.h"
#include "symbols/namer.h"

/* Each refutation can uncover another, further up the stacks; this many readings is plenty. */
#define MOST_READINGS 6
#define LONGEST_PAUSE_IN_SERIES (600 * NS_PER_SECOND)

static bool uses_unwind_rules(const struct analysis *analysis)
{
	enum stack_method method = event_stack_method(analysis->plan.event);

	return method == STACKS_DWARF ||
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

	census_take(&analysis->census, &reading->tallies, &analysis->modules, analysis->resolver,
	            reading->machine.kernel_image);
	if (analysis->plan.event &&
	    census_judge(&analysis->census, pool, uses_unwind_rules(analysis)) && !is_last_reading)
		return false;
	correct_interrupted_frames(&analysis->census, &reading->tallies);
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
                  const struct workshop *workshop, struct error *error)
{
	const struct waits *waits = &analysis->reading.waits;

	*analysis = (struct analysis){.modules.capture = &analysis->capture};
	if (!capture_open(input, &analysis->capture, error) ||
	    !plan_make(&analysis->plan, &analysis->capture, options, NULL, error))
		return false;
	analysis->resolver = resolver_create(workshop->symbols, &analysis->capture);
	if (previous && !same_recording(&analysis->capture, &previous->capture))
		previous = NULL;
	for (int readings = 1;; readings++) {
		bool changed;

		reading_run(&analysis->reading, &analysis->modules, analysis->resolver,
		            previous ? &previous->reading.machine : NULL, &analysis->plan, options,
		            workshop);
		if (!plan_again(analysis, &changed, error))
			return false;
		if (previous && !follows_on(&analysis->reading, &previous->reading)) {
			previous = NULL;
			changed = true;
		}
		if (!changed && settle(analysis, workshop->pool, readings >= MOST_READINGS))
			break;
		census_release(&analysis->census);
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
	census_release(&analysis->census);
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

static void describe_recording(struct profile *profile, const struct analysis *analysis,
                               struct source *source)
{
	const struct capture *capture = &analysis->capture;
	const struct reading *reading = &analysis->reading;
	SCOPED(text) struct text command = {0};

	vec_each(word, &capture->command) {
		text_add(&command, command.count ? " " : "");
		text_add_shell_word(&command, *word);
	}
	source->path = profile_copy(profile, capture->input->path);
	source->format = capture->is_pipe             ? "pipe"
	                 : capture->streams.count > 1 ? "directory"
	                                              : "file";
	source->host = profile_copy(profile, capture->host);
	source->kernel = profile_copy(profile, capture->kernel);
	source->arch = profile_copy(profile, capture->arch_name);
	source->perf_version = profile_copy(profile, capture->perf_version);
	source->cpu_model = profile_copy(profile, capture->cpu_model);
	source->command = command.count ? profile_copy(profile, text_string(&command)) : NULL;
	source->cpus = capture->cpus;
	if (capture->input->folder && !capture->input->archive.members.count)
		source->file_time = (u64)MAX(capture->input->modified.tv_sec, 0) * NS_PER_SECOND;
	source->first_time = reading->first_time;
	source->last_time = reading->last_time;
	if (capture->wall_clock && reading->first_time)
		source->wall_clock =
			capture->wall_clock + (reading->first_time - capture->wall_clock_at);
}

static const char *describe_fields(struct profile *profile, const struct capture *capture,
                                   const struct event *event)
{
	SCOPED(tracepoint) struct tracepoint tracepoint;
	SCOPED(text) struct text names = {0};

	if (!tracepoint_load(capture, event, &tracepoint))
		return NULL;
	vec_each(field, &tracepoint.fields)
		if (!starts_with(field->name, "common_"))
			text_format(&names, "%s%s", names.count ? " " : "", field->name);
	return profile_copy(profile, text_string(&names));
}

static void describe_events(struct profile *profile, const struct analysis *analysis,
                            struct source *source)
{
	const struct reading *reading = &analysis->reading;

	vec_each(event, &analysis->capture.events) {
		/* A member of a group has the stacks of its leader, which comes before it. */
		const struct event *sampler = event;

		while (sampler->index && !sampler->period && sampler[-1].sample_type & SAMPLE_READ)
			sampler--;
		vec_push(&source->events,
		         (struct event_report){
				 profile_copy(profile, event->name),
				 reading->event_totals[event->index], event_unit(event),
				 event_stack_method(sampler), sampler->stack_bytes, sampler->period,
				 sampler->by_frequency,
				 analysis->plan.roles[event->index] != ROLE_NONE,
				 event_is_dummy(event),
				 describe_fields(profile, &analysis->capture, event)});
		source->health.recorded += reading->event_totals[event->index].samples;
	}
	/* perf reports one loss in both kinds of record. */
	source->health.lost = MAX(reading->lost_records, reading->lost_samples);
	source->health.throttled = reading->throttles;
}

static int compare_processes(const void *left, const void *right)
{
	const struct process_report *a = left, *b = right;

	if (a->amount.weight != b->amount.weight)
		return COMPARE(b->amount.weight, a->amount.weight);
	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : strcmp(a->name, b->name);
}

static void describe_processes(struct profile *profile, const struct reading *reading,
                               struct source *source)
{
	for (size_t i = 0; i < reading->process_totals.count; i++) {
		u64 key = reading->process_keys.keys.items[i];

		vec_push(&source->processes,
		         (struct process_report){
				 profile_copy(profile, interned(&reading->machine.names, (u32)key)),
				 (u32)(key >> 32), reading->process_totals.items[i]});
	}
	vec_sort(&source->processes, compare_processes);
}

static void collect_notes(const struct analysis *analysis, struct source *source)
{
	notes_append(&source->damage, NULL, &analysis->capture.damage);
	notes_append(&source->damage, NULL, &analysis->reading.damage);
	notes_append(&source->warnings, NULL, &analysis->reading.remarks);
	resolver_damage(analysis->resolver, &source->warnings);
	vec_each(module, &analysis->census.modules) {
		const struct binding *binding = module->binding;

		if (!binding)
			continue;
		notes_append(&source->warnings, NULL, &binding->warnings);
		namer_report_damage(binding, &source->warnings);
		notes_append(&source->trace, binding->module->path, &binding->trace);
		notes_add(&source->trace, "%s: %s%s%s", binding->module->path,
		          module_status_name(binding_status(binding)),
		          binding->chosen ? ", using " : "",
		          binding->chosen ? candidate_location(binding->chosen) : "");
	}
}

static bool accept_event(struct profile *profile, const struct analysis *analysis,
                         struct error *error)
{
	const struct profile_options *options = analysis->reading.options;
	const struct event *event = analysis->plan.event;
	enum unit unit = options->weight_field ? UNIT_EVENTS : event_unit(event);
	size_t chosen = 0;

	vec_each(other, &analysis->capture.events)
		chosen += analysis->plan.roles[other->index] != ROLE_NONE;
	SCOPED(memory)
	char *name = string_copy(chosen > 1 ? event_base_name(event->name) : bytes_of(event->name));

	if (options->off_cpu || options->wall)
		unit = UNIT_NANOSECONDS;
	profile->weight_name = profile_copy(profile, options->weight_field);
	return profile_accept_event(profile,
	                            options->wall      ? WALL_EVENT
	                            : options->off_cpu ? "off-cpu"
	                                               : name,
	                            options->weigh_samples ? UNIT_SAMPLES : unit, error);
}

bool profile_add_analysis(struct profile *profile, const struct analysis *analysis,
                          const struct workshop *workshop, struct error *error)
{
	const struct profile_options *options = analysis->reading.options;
	struct source *source = profile_add_source(profile, analysis->capture.input->name);
	SCOPED(naming) struct naming naming = {0};

	if (analysis->plan.event && !accept_event(profile, analysis, error))
		return false;
	describe_recording(profile, analysis, source);
	describe_events(profile, analysis, source);
	describe_processes(profile, &analysis->reading, source);
	naming_run(&naming, &analysis->census, options, workshop, profile);
	assemble(&analysis->reading, &analysis->census, &naming, profile, source);
	collect_notes(analysis, source);
	return true;
}
