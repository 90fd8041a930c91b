#include "profile/build.h"

#include "profile/assembly.h"
#include "profile/choice.h"
#include "profile/interrupts.h"
#include "symbols/namer.h"

/* Each refutation can uncover another, further up the stacks; this many readings is plenty. */
#define MOST_READINGS 6

static bool uses_unwind_rules(const struct analysis *analysis)
{
	enum stack_method method = event_stack_method(analysis->event);

	return method == STACKS_DWARF ||
	       (method == STACKS_FRAME_POINTER && analysis->capture.arch == ARCH_ARM64);
}

/* Only reading tells which events have samples. True if that changes the choice. */
static bool choose_again(struct analysis *analysis, const struct profile_options *options)
{
	size_t count = analysis->capture.events.count;
	SCOPED(memory) bool *before = memcpy(NEW_ARRAY(bool, count), analysis->chosen, count);
	const struct amount *totals = analysis->reading.event_totals;

	analysis->event = choose_events(&analysis->capture, options, totals, analysis->chosen);
	for (size_t i = 0; i < count; i++)
		if (before[i] != analysis->chosen[i] && totals[i].samples)
			return true;
	return false;
}

bool analysis_run(struct analysis *analysis, const struct input *input,
                  const struct profile_options *options, const struct workshop *workshop,
                  struct error *error)
{
	*analysis = (struct analysis){.modules.capture = &analysis->capture};
	if (!capture_open(input, &analysis->capture, error))
		return false;
	analysis->resolver = resolver_create(workshop->symbols, &analysis->capture);
	analysis->chosen = NEW_ARRAY(bool, analysis->capture.events.count);
	choose_events(&analysis->capture, options, NULL, analysis->chosen);
	for (int readings = 1;; readings++) {
		struct reading *reading = &analysis->reading;

		reading_run(reading, &analysis->modules, analysis->resolver, analysis->chosen,
		            options, workshop);
		if (!choose_again(analysis, options)) {
			census_take(&analysis->census, &reading->tallies, &analysis->modules,
			            analysis->resolver, reading->machine.kernel_image);
			if (!analysis->event ||
			    !census_judge(&analysis->census, workshop->pool,
			                  uses_unwind_rules(analysis)) ||
			    readings >= MOST_READINGS) {
				correct_interrupted_frames(&analysis->census, &reading->tallies);
				return true;
			}
		}
		census_release(&analysis->census);
		reading_release(reading);
	}
}

void analysis_release(struct analysis *analysis)
{
	census_release(&analysis->census);
	reading_release(&analysis->reading);
	free(analysis->chosen);
	resolver_destroy(analysis->resolver);
	module_table_release(&analysis->modules);
	capture_release(&analysis->capture);
}

bool analysis_has_samples(const struct analysis *analysis, struct error *error)
{
	const struct reading *reading = &analysis->reading;

	if (!analysis->event)
		explain_no_samples(&analysis->capture, reading->options->event,
		                   reading->event_totals, &reading->damage, error);
	return analysis->event;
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
				 sampler->by_frequency, analysis->chosen[event->index],
				 event_is_dummy(event)});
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

bool profile_add_analysis(struct profile *profile, const struct analysis *analysis,
                          const struct workshop *workshop, struct error *error)
{
	const struct profile_options *options = analysis->reading.options;
	const struct event *event = analysis->event;
	struct source *source = profile_add_source(profile, analysis->capture.input->name);
	SCOPED(naming) struct naming naming = {0};
	size_t chosen = 0;

	vec_each(other, &analysis->capture.events)
		chosen += analysis->chosen[other->index];
	SCOPED(memory)
	char *name = event ? string_copy(chosen > 1 ? event_base_name(event->name)
	                                            : bytes_of(event->name))
	                   : NULL;

	if (event &&
	    !profile_accept_event(profile, name,
	                          options->weigh_samples ? UNIT_SAMPLES : event_unit(event), error))
		return false;
	describe_recording(profile, analysis, source);
	describe_events(profile, analysis, source);
	describe_processes(profile, &analysis->reading, source);
	naming_run(&naming, &analysis->census, options, workshop, profile);
	assemble(&analysis->reading, &analysis->census, &naming, profile, source);
	collect_notes(analysis, source);
	return true;
}
