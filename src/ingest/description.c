#include "ingest/description.h"

#include "symbols/symbolizer.h"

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
	const struct event *sampler = NULL;

	vec_each(event, &analysis->capture.events) {
		/* A member of a group has the stacks of its leader, which comes before it. */
		if (!sampler || event->period || !(event[-1].sample_type & SAMPLE_READ))
			sampler = event;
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
	vec_each(module, &analysis->locations_seen.modules) {
		const struct binding *binding = module->binding;

		if (!binding)
			continue;
		notes_append(&source->warnings, NULL, &binding->warnings);
		symbolizer_report_damage(binding, &source->warnings);
		notes_append(&source->trace, binding->module->path, &binding->trace);
		notes_add(&source->trace, "%s: %s%s%s", binding->module->path,
		          module_status_name(binding_status(binding)),
		          binding->chosen ? ", using " : "",
		          binding->chosen ? candidate_location(binding->chosen) : "");
	}
}

void describe_source(struct profile *profile, const struct analysis *analysis,
                     struct source *source)
{
	describe_recording(profile, analysis, source);
	describe_events(profile, analysis, source);
	describe_processes(profile, &analysis->reading, source);
	collect_notes(analysis, source);
}
