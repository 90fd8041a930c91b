#include "ingest/description.h"

#include "ingest/jit_time.h"
#include "ingest/origin.h"
#include "symbols/source_files.h"

/* So that it is shown only if nothing else has samples. */
#define RANK_OF_DUMMY LIMIT_EVENTS

static enum unit unit_of(const struct event *event)
{
	if (event->by_frequency && !(event->sample_type & (SAMPLE_PERIOD | SAMPLE_READ)))
		return UNIT_SAMPLES;
	return event_counts_nanoseconds(event) ? UNIT_NANOSECONDS : UNIT_EVENTS;
}

static enum wait_evidence wait_evidence_of(const struct event *event, bool has_switch_records)
{
	if (same_string(event->name, OFF_CPU_EVENT))
		return WAITS_MEASURED;
	if (!event_is_context_switch(event) || !(event->sample_type & SAMPLE_TIME))
		return WAITS_NONE;
	/* perf record applies -F and -c to tracepoints too, and then most switches are missing. */
	if (event->by_frequency || event->period != 1)
		return WAITS_NONE;
	if (event->type == EVENT_TRACEPOINT)
		return WAITS_FROM_SWITCH_TRACEPOINT;
	return has_switch_records ? WAITS_FROM_SWITCH_COUNTER : WAITS_NONE;
}

/* `sampler` is the event itself, or the leader of its group, whose stacks it has. */
static struct source_event describe_event(const struct event *event, const struct event *sampler,
                                          const struct source *source)
{
	static const enum call_graph call_graphs[] = {[STACKS_NONE] = CALL_GRAPH_NONE,
	                                              [STACKS_FRAME_POINTER] =
	                                                      CALL_GRAPH_FRAME_POINTER,
	                                              [STACKS_DWARF] = CALL_GRAPH_DWARF,
	                                              [STACKS_LBR] = CALL_GRAPH_LBR};

	return (struct source_event){
		.type = event->type,
		.config = event->config,
		.is_generic = event->type == EVENT_HARDWARE || event->type == EVENT_CACHE,
		.levels = event_levels(event),
		.rank = event->index + (event_is_dummy(event) ? RANK_OF_DUMMY : 0),
		.is_dummy = event_is_dummy(event),
		.unit = unit_of(event),
		.period = sampler->period,
		.by_frequency = sampler->by_frequency,
		.call_graph = call_graphs[event_stack_method(sampler)],
		.is_precise = sampler->precision != 0,
		.stack_bytes = sampler->stack_bytes,
		.is_tracepoint = event->type == EVENT_TRACEPOINT,
		.waits = wait_evidence_of(event, source->waits.has_switch_records)};
}

static void describe_events(const struct capture *capture, struct source *source)
{
	const struct event *sampler = NULL;

	vec_each(event, &capture->events)
		source->waits.has_switch_records |= event->records_switches;
	vec_each(event, &capture->events) {
		/* A group's leader comes before its members. */
		if (!sampler || event->period || !(event[-1].sample_type & SAMPLE_READ))
			sampler = event;
		vec_push(&source->events, describe_event(event, sampler, source));
		vec_last(&source->events).clock = sample_clock_of(capture, event);
		if (event_is_dummy(event) && capture->events.count > 1)
			continue;
		if (event->sample_type & SAMPLE_CPU)
			source->content |= HAS_CPUS;
		if (event->sample_type & SAMPLE_CGROUP)
			source->content |= HAS_CGROUPS;
	}
}

u64 recording_id_of(const struct capture *capture)
{
	if (!capture->host || !capture->kernel || !capture->sample_ids.keys.count)
		return 0;
	u64 id = start_fingerprint(hash_bytes(bytes_of(capture->host)));

	id = extend_fingerprint(id, hash_bytes(bytes_of(capture->kernel)));
	vec_each(sample_id, &capture->sample_ids.keys)
		id = extend_fingerprint(id, *sample_id);
	return id;
}

static const char *format_of(const struct capture *capture)
{
	if (capture->is_pipe)
		return "pipe";
	return capture->streams.count > 1 ? "directory" : "file";
}

void describe_header(const struct capture *capture, struct source *source)
{
	SCOPED(text) struct text command = {0};

	vec_each(word, &capture->command) {
		text_add(&command, command.count ? " " : "");
		text_add_shell_word(&command, *word);
	}
	source->host = source_string(source, capture->host);
	source->kernel = source_string(source, capture->kernel);
	source->arch = source_string(source, capture->arch_name);
	source->perf_version = source_string(source, capture->perf_version);
	source->cpu_model = source_string(source, capture->cpu_model);
	source->command = command.count ? source_bytes(source, text_bytes(&command)) : NULL;
	source->cpus = capture->cpus;
	source->cycle_clock = (struct cycle_clock){capture->time_conversion.shift,
	                                           capture->time_conversion.multiplier,
	                                           capture->time_conversion.zero};
	source->recording_id = recording_id_of(capture);
	if (capture->input->folder && !capture->input->archive.members.count)
		source->file_time = (u64)MAX(capture->input->modified.tv_sec, 0) * NS_PER_SECOND;
	for (size_t i = 0; i < source->events.count; i++)
		source->events.items[i].name = source_string(source, capture->events.items[i].name);
}

void describe_recording(const struct capture *capture, struct source *source)
{
	source->format = format_of(capture);
	source->content = HAS_THREAD_NAMES | HAS_PROCESS_NAMES | HAS_PIDS | HAS_TIDS | HAS_HOST |
	                  HAS_SAMPLE_ORDER | HAS_SAMPLE_COUNTS | HAS_EVENT_NAMES | HAS_MODULES |
	                  HAS_LINES | HAS_ADDRESSES | HAS_SIGNATURES | HAS_INLINE_MARKS |
	                  HAS_CODE_KINDS | HAS_RECORDS;
	describe_events(capture, source);
	describe_header(capture, source);
}

struct source_mapping describe_mapping(const struct capture *capture, const struct binding *binding,
                                       struct source *source)
{
	static const enum symbol_status statuses[] = {[STATUS_MISSING] = SYMBOLS_MISSING,
	                                              [STATUS_MISMATCH] = SYMBOLS_MISMATCH,
	                                              [STATUS_UNVERIFIED] = SYMBOLS_UNVERIFIED,
	                                              [STATUS_STRIPPED] = SYMBOLS_STRIPPED,
	                                              [STATUS_VERIFIED] = SYMBOLS_VERIFIED};
	const struct module *module = binding->module;
	const struct candidate *files = binding->chosen;
	const char *file = files ? candidate_location(files) : NULL;
	SCOPED(text) struct text name = {0};

	module_short_name(module, &name);
	if (files)
		candidate_elf_symbols(files, &file);
	return (struct source_mapping){.path = source_string(source, module->path),
	                               .name = source_bytes(source, text_bytes(&name)),
	                               .file = source_string(source, file),
	                               .reason = files ? NULL
	                                               : source_string(source, binding->reason),
	                               .id = module->id,
	                               .kind = mapping_kind_of(module),
	                               .status = statuses[binding_status(binding)],
	                               .origin = origin_of(capture, module, source)};
}

u32 *describe_mappings(const struct capture *capture, const struct location_index *index,
                       struct source *source)
{
	u32 *mappings = NEW_ARRAY(u32, index->modules.count);

	for (size_t i = 0; i < index->modules.count; i++) {
		mappings[i] = NO_ID;
		if (!index->modules.items[i].count)
			continue;
		mappings[i] = (u32)source->mappings.count;
		vec_push(&source->mappings,
		         describe_mapping(capture, index->modules.items[i].binding, source));
	}
	return mappings;
}

void describe_source_access(const struct resolver *resolver, const struct capture *capture,
                            const struct binding *binding, struct source_mapping *mapping)
{
	if (!binding || !binding->chosen)
		return;
	struct source_access access =
		source_access_for(resolver_options(resolver), capture, binding);

	mapping->source_root = access.root;
	mapping->only_source_code = access.only_source_code;
}

void describe_kernel(const struct capture *capture, const struct module *image,
                     struct source *source)
{
	if (!image)
		return;
	source->kernel_origin = origin_of(capture, image, source);
	source->kernel_id = image->id;
}

void describe_symbol_search(const struct location_index *index, const struct resolver *resolver,
                            struct source *source)
{
	resolver_damage(resolver, &source->warnings);
	vec_each(module, &index->modules) {
		const struct binding *binding = module->binding;

		if (!binding)
			continue;
		const char *path = binding->module->path;
		const char *status = module_status_name(binding_status(binding));

		notes_append(&source->warnings, NULL, &binding->warnings);
		symbolizer_report_damage(binding, &source->warnings);
		notes_append(&source->trace, path, &binding->trace);
		if (binding->chosen)
			notes_add(&source->trace, "%s: %s, using %s", path, status,
			          candidate_location(binding->chosen));
		else
			notes_add(&source->trace, "%s: %s", path, status);
	}
}

const char *explain_no_samples(const struct capture *capture, const struct notes *damage,
                               struct source *source)
{
	if (capture->has_aux_trace)
		return "has no samples, only AUX trace (Intel PT, SPE or the like); perf inject "
		       "--itrace=i100usg --strip makes samples of it";
	if (capture->wants_streams && capture->streams.count == 1)
		return "has no samples: it is the header of a perf record --threads directory, and "
		       "its "
		       "data.N files are not beside it";
	if (capture->unfinished && !damage->count)
		return "has no samples: perf was killed before its first flush, while they were "
		       "all "
		       "still in its buffer";
	if (capture->damage.count && !capture->unfinished)
		damage = &capture->damage;
	if (damage->count) {
		SCOPED(memory)
		char *why = string_format("has no complete samples: %s", damage->items[0].text);

		return source_string(source, why);
	}
	if (capture->is_stat)
		return "has no samples: it holds the counts of perf stat record";
	return "has no samples; the program may have ended too soon, or never run on a CPU";
}
