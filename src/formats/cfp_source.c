#include "formats/cfp_source.h"

#include "base/limits.h"

#define MOST_DECIMALS 18

/* A number that is zero is not written. */
#define PUT(message, field, value)                                                                 \
	((message)->field = (value), (message)->has_##field = (value) != 0)
#define PUT_TEXT(message, field, value) ((message)->field = (char *)(value))

/* The numbers of enum advice may change, so a file has these words. */
static const char *const advice_words[ADVICE_COUNT] = {
	[ADVICE_CHOOSE_EVENT] = "event",          [ADVICE_CHOOSE_GUEST] = "guest",
	[ADVICE_RECORD_CLOCK] = "record-clock",   [ADVICE_RECORD_WAITS] = "record-waits",
	[ADVICE_ADD_VMLINUX] = "vmlinux",         [ADVICE_GIVE_BINARY] = "binary",
	[ADVICE_HOLDS_SYMBOLS] = "holds-symbols", [ADVICE_MAY_HOLD_SYMBOLS] = "may-hold-symbols",
	[ADVICE_GIVE_TO_SYMBOLS] = "symbols",     [ADVICE_GIVE_SPLIT_DWARF] = "split-dwarf",
	[ADVICE_ABOUT_DEBUGINFOD] = "debuginfod",
};

struct source_writer {
	const struct source *source;
	const bool *keeps_mapping;
	struct arena messages;
};

static void *new_message(struct source_writer *writer, const ProtobufCMessageDescriptor *type)
{
	void *message = arena_alloc(&writer->messages, type->sizeof_message);

	protobuf_c_message_init(type, message);
	return message;
}

static void *new_list(struct source_writer *writer, size_t count)
{
	return arena_alloc(&writer->messages, (count + 1) * sizeof(void *));
}

static Cfp__Field *write_field(struct source_writer *writer, const struct field_type *field)
{
	Cfp__Field *message = new_message(writer, &cfp__field__descriptor);

	PUT_TEXT(message, name, field->name);
	PUT(message, type, field->type);
	PUT(message, is_task_state, field->is_task_state);
	return message;
}

static Cfp__Event *write_event(struct source_writer *writer, const struct source_event *event)
{
	Cfp__Event *message = new_message(writer, &cfp__event__descriptor);

	PUT_TEXT(message, name, event->name);
	PUT(message, type, event->type);
	PUT(message, config, event->config);
	PUT(message, is_generic, event->is_generic);
	PUT(message, levels, event->levels);
	PUT(message, rank, event->rank);
	PUT(message, is_dummy, event->is_dummy);
	PUT(message, is_anonymous, event->is_anonymous);
	PUT(message, is_left_out, event->is_left_out);
	PUT(message, unit, event->unit);
	PUT_TEXT(message, unit_name, event->unit_name);
	PUT(message, period, event->period);
	PUT(message, by_frequency, event->by_frequency);
	PUT(message, call_graph, event->call_graph);
	PUT(message, stack_bytes, event->stack_bytes);
	PUT(message, deepest_chain, event->deepest_chain);
	PUT(message, is_tracepoint, event->is_tracepoint);
	PUT(message, samples_have_fields, event->samples_have_fields);
	message->fields = new_list(writer, event->fields.types.count);
	vec_each(field, &event->fields.types)
		message->fields[message->n_fields++] = write_field(writer, field);
	message->has_state_letters = event->is_tracepoint;
	message->state_letters =
		(ProtobufCBinaryData){TASK_STATE_BITS, (u8 *)event->fields.state_letters};
	PUT(message, waits, event->waits);
	PUT(message, has_totals, event->has_totals);
	PUT(message, recorded_weight, event->recorded.weight);
	PUT(message, recorded_samples, event->recorded.samples);
	PUT(message, first_time, event->span.first);
	PUT(message, last_time, event->span.last);
	PUT_TEXT(message, warning, event->warning);
	PUT(message, is_precise, event->is_precise);
	PUT(message, clock, event->clock);
	return message;
}

static void put_bytes(const char *string, protobuf_c_boolean *has, ProtobufCBinaryData *field)
{
	*has = string != NULL;
	*field = (ProtobufCBinaryData){string ? strlen(string) : 0, (u8 *)string};
}

static Cfp__Origin *write_origin(struct source_writer *writer, const struct mapping_origin *origin)
{
	if (!origin->path)
		return NULL;
	Cfp__Origin *message = new_message(writer, &cfp__origin__descriptor);

	put_bytes(origin->path, &message->has_path, &message->path);
	put_bytes(origin->jitdump_path, &message->has_jitdump_path, &message->jitdump_path);
	put_bytes(origin->reference_symbol, &message->has_reference_symbol,
	          &message->reference_symbol);
	put_bytes(origin->rival_ids, &message->has_rival_ids, &message->rival_ids);
	PUT(message, start, origin->start);
	PUT(message, size, origin->size);
	PUT(message, offset, origin->offset);
	PUT(message, inode, origin->inode);
	PUT(message, inode_generation, origin->inode_generation);
	PUT(message, device_major, origin->device_major);
	PUT(message, device_minor, origin->device_minor);
	PUT(message, pid, origin->pid);
	PUT(message, id_from_kernel, origin->id_from_kernel);
	PUT(message, is_32_bit, origin->is_32_bit);
	PUT(message, is_remapped, origin->is_remapped);
	return message;
}

static Cfp__Mapping *write_mapping(struct source_writer *writer,
                                   const struct source_mapping *mapping)
{
	Cfp__Mapping *message = new_message(writer, &cfp__mapping__descriptor);

	PUT_TEXT(message, path, mapping->path);
	PUT_TEXT(message, name, mapping->name);
	PUT_TEXT(message, file, mapping->file);
	PUT_TEXT(message, reason, mapping->reason);
	message->has_build_id = mapping->id.size > 0;
	message->build_id = (ProtobufCBinaryData){mapping->id.size, (u8 *)mapping->id.bytes};
	PUT(message, kind, mapping->kind);
	PUT(message, status, mapping->status);
	message->origin = write_origin(writer, &mapping->origin);
	return message;
}

static bool mentions_mapping(const struct source_writer *writer, const char *text, bool is_kept)
{
	for (size_t i = 0; i < writer->source->mappings.count; i++)
		if (writer->keeps_mapping[i] == is_kept &&
		    strstr(text, writer->source->mappings.items[i].path))
			return true;
	return false;
}

static Cfp__Note **write_notes(struct source_writer *writer, const struct notes *notes,
                               size_t *count)
{
	Cfp__Note **messages = new_list(writer, notes->count);

	vec_each(note, notes) {
		if (notes != &writer->source->damage &&
		    mentions_mapping(writer, note->text, false) &&
		    !mentions_mapping(writer, note->text, true))
			continue;
		Cfp__Note *message = new_message(writer, &cfp__note__descriptor);
		SCOPED(text) struct text printable = {0};

		text_add_printable(&printable, bytes_of(note->text));
		message->text = arena_string(&writer->messages, text_bytes(&printable));
		PUT_TEXT(message, advice, advice_words[note->advice]);
		messages[(*count)++] = message;
	}
	return messages;
}

static void write_storage(const struct storage *storage, Cfp__Source *message)
{
	PUT_TEXT(message, reading_options, storage->reading);
	PUT_TEXT(message, filters, storage->filters);
	PUT_TEXT(message, default_event, storage->event);
	message->has_window_start = message->has_window_end = storage->has_window;
	message->window_start = storage->window.from;
	message->window_end = storage->window.to;
}

static void write_facts(const struct source *source, Cfp__Source *message)
{
	PUT_TEXT(message, name, source->name);
	PUT_TEXT(message, format, source->format);
	PUT(message, content, source->content);
	PUT_TEXT(message, host, source->host);
	PUT_TEXT(message, kernel, source->kernel);
	PUT_TEXT(message, arch, source->arch);
	PUT_TEXT(message, perf_version, source->perf_version);
	PUT_TEXT(message, cpu_model, source->cpu_model);
	PUT_TEXT(message, command, source->command);
	PUT(message, cpus, source->cpus);
	PUT(message, first_time, source->first_time);
	PUT(message, last_time, source->last_time);
	PUT(message, wall_clock, source->wall_clock);
	PUT(message, file_time, source->file_time);
	PUT(message, recording_id, source->recording_id);
	PUT(message, recording_start, source->recording_start);
	PUT(message, recording_end, source->recording_end);
	PUT(message, continues_previous, source->continues_previous);
	PUT(message, decimals, source->decimals);
	PUT(message, is_marked, source->has_marks);
	PUT(message, root_is_frame, source->root_is_frame);
	PUT(message, lost, source->lost);
	PUT(message, throttled, source->throttled);
	PUT(message, ended_waits, source->waits.ended);
	PUT(message, unpaired_waits, source->waits.unpaired);
	PUT(message, open_waits, source->waits.open);
	PUT(message, records_switches, source->waits.has_switch_records);
	PUT_TEXT(message, why_empty, source->why_empty);
	message->has_kernel_build_id = source->kernel_id.size > 0;
	message->kernel_build_id =
		(ProtobufCBinaryData){source->kernel_id.size, (u8 *)source->kernel_id.bytes};
	PUT(message, cycle_shift, source->cycle_clock.shift);
	PUT(message, cycle_multiplier, source->cycle_clock.multiplier);
	PUT(message, cycle_zero, source->cycle_clock.zero);
}

void cfp_write_source(struct block_writer *blocks, const struct source *source,
                      const bool *keeps_mapping)
{
	struct source_writer writer = {source, keeps_mapping};
	Cfp__Source *message = new_message(&writer, &cfp__source__descriptor);
	Cfp__Block block = CFP__BLOCK__INIT;

	write_facts(source, message);
	write_storage(&source->storage, message);
	message->kernel_origin = write_origin(&writer, &source->kernel_origin);
	message->events = new_list(&writer, source->events.count);
	vec_each(event, &source->events)
		message->events[message->n_events++] = write_event(&writer, event);
	message->mappings = new_list(&writer, source->mappings.count);
	vec_each(mapping, &source->mappings)
		if (keeps_mapping[mapping - source->mappings.items])
			message->mappings[message->n_mappings++] = write_mapping(&writer, mapping);
	message->damage = write_notes(&writer, &source->damage, &message->n_damage);
	message->warnings = write_notes(&writer, &source->warnings, &message->n_warnings);
	message->trace = write_notes(&writer, &source->trace, &message->n_trace);
	block.source = message;
	block_writer_add(blocks, BLOCK_SOURCE, &block);
	arena_release(&writer.messages);
}

static bool read_fields(const Cfp__Event *message, struct source *source, struct field_list *fields)
{
	for (size_t i = 0; i < message->n_fields; i++) {
		const Cfp__Field *field = message->fields[i];

		if (!field->name || field->type > VALUE_STRING)
			return false;
		vec_push(&fields->types, (struct field_type){source_string(source, field->name),
		                                             field->type, field->is_task_state});
		vec_last(&fields->types).is_left_out =
			field_holds_written_data(&vec_last(&fields->types));
	}
	for (size_t i = 0; i < MIN(message->state_letters.len, TASK_STATE_BITS); i++)
		fields->state_letters[i] = (char)message->state_letters.data[i];
	return true;
}

static bool read_event(const Cfp__Event *message, struct source *source)
{
	if (!message->name || message->unit > UNIT_EVENTS ||
	    message->call_graph > CALL_GRAPH_UNKNOWN || message->waits > WAITS_MEASURED ||
	    message->clock > SAMPLE_CLOCK_CYCLES)
		return false;
	struct source_event event = {
		.name = source_string(source, message->name),
		.type = message->type,
		.config = message->config,
		.is_generic = message->is_generic,
		.levels = message->levels,
		.rank = message->rank,
		.is_dummy = message->is_dummy,
		.is_anonymous = message->is_anonymous,
		.is_left_out = message->is_left_out,
		.unit = message->unit,
		.unit_name = source_string(source, message->unit_name),
		.period = message->period,
		.by_frequency = message->by_frequency,
		.call_graph = message->call_graph,
		.stack_bytes = message->stack_bytes,
		.deepest_chain = message->deepest_chain,
		.is_tracepoint = message->is_tracepoint,
		.samples_have_fields = message->samples_have_fields,
		.waits = message->waits,
		.has_totals = message->has_totals,
		.is_precise = message->is_precise,
		.clock = message->clock,
		.recorded = {message->recorded_weight, message->recorded_samples},
		.span = {message->first_time, message->last_time},
		.warning = source_string(source, message->warning)};

	vec_push(&source->events, event);
	return read_fields(message, source, &vec_last(&source->events).fields);
}

/* Null if the field is absent or empty. */
static const char *read_bytes(ProtobufCBinaryData field, struct source *source)
{
	return field.len ? intern_string(&source->strings, (struct bytes){field.data, field.len})
	                 : NULL;
}

static struct mapping_origin read_origin(const Cfp__Origin *message, struct source *source)
{
	if (!message)
		return (struct mapping_origin){0};
	return (struct mapping_origin){.path = read_bytes(message->path, source),
	                               .jitdump_path = read_bytes(message->jitdump_path, source),
	                               .reference_symbol =
	                                       read_bytes(message->reference_symbol, source),
	                               .rival_ids = read_bytes(message->rival_ids, source),
	                               .start = message->start,
	                               .size = message->size,
	                               .offset = message->offset,
	                               .inode = message->inode,
	                               .inode_generation = message->inode_generation,
	                               .device_major = message->device_major,
	                               .device_minor = message->device_minor,
	                               .pid = message->pid,
	                               .id_from_kernel = message->id_from_kernel,
	                               .is_32_bit = message->is_32_bit,
	                               .is_remapped = message->is_remapped};
}

static bool read_mapping(const Cfp__Mapping *message, struct source *source)
{
	if (!message->path || !message->name || message->kind > MAPPING_OTHER ||
	    message->status > SYMBOLS_VERIFIED)
		return false;
	struct source_mapping mapping = {
		.path = source_string(source, message->path),
		.name = source_string(source, message->name),
		.file = source_string(source, message->file),
		.reason = source_string(source, message->reason),
		.id = build_id_of((struct bytes){message->build_id.data, message->build_id.len}),
		.kind = message->kind,
		.status = message->status,
		.origin = read_origin(message->origin, source)};

	vec_push(&source->mappings, mapping);
	return true;
}

/* Not by notes_add(), whose search for a repeat would take quadratic time. */
static void read_notes(Cfp__Note *const *messages, size_t count, struct notes *notes)
{
	for (size_t i = 0; i < count; i++) {
		if (!messages[i]->text)
			continue;
		struct note note = {string_copy(bytes_of(messages[i]->text)), NO_ADVICE};

		for (enum advice advice = 0; advice < ADVICE_COUNT; advice++)
			if (same_string(messages[i]->advice, advice_words[advice]))
				note.advice = advice;
		vec_push(notes, note);
	}
}

static struct storage read_storage(const Cfp__Source *message, struct source *source)
{
	return (struct storage){.reading = source_string(source, message->reading_options),
	                        .filters = source_string(source, message->filters),
	                        .event = source_string(source, message->default_event),
	                        .has_window = message->has_window_end,
	                        .window = {message->window_start, message->window_end}};
}

static void read_facts(const Cfp__Source *message, struct source *source)
{
	source->name = source_string(source, message->name);
	source->format = source_string(source, message->format);
	source->content = message->content;
	source->host = source_string(source, message->host);
	source->kernel = source_string(source, message->kernel);
	source->arch = source_string(source, message->arch);
	source->perf_version = source_string(source, message->perf_version);
	source->cpu_model = source_string(source, message->cpu_model);
	source->command = source_string(source, message->command);
	source->cpus = message->cpus;
	source->first_time = message->first_time;
	source->last_time = message->last_time;
	source->wall_clock = message->wall_clock;
	source->file_time = message->file_time;
	source->recording_id = message->recording_id;
	source->recording_start = message->recording_start;
	source->recording_end = message->recording_end;
	source->continues_previous = message->continues_previous;
	source->decimals = message->decimals;
	source->has_marks = message->is_marked;
	source->root_is_frame = message->root_is_frame;
	source->lost = message->lost;
	source->throttled = message->throttled;
	source->waits = (struct wait_counts){message->ended_waits, message->unpaired_waits,
	                                     message->open_waits, message->records_switches};
	source->why_empty = source_string(source, message->why_empty);
	source->kernel_origin = read_origin(message->kernel_origin, source);
	source->kernel_id = build_id_of(
		(struct bytes){message->kernel_build_id.data, message->kernel_build_id.len});
	source->cycle_clock = (struct cycle_clock){message->cycle_shift, message->cycle_multiplier,
	                                           message->cycle_zero};
}

bool cfp_read_source(const Cfp__Source *message, struct source *source, struct error *error)
{
	if (!message || !message->name || !message->format || message->decimals > MOST_DECIMALS ||
	    message->first_time > message->last_time || message->window_start > message->window_end)
		return FAIL_CORRUPT(error, "a source is not valid");
	if (message->n_events > LIMIT_EVENTS)
		return FAIL(error, "has more than %d events", LIMIT_EVENTS);
	read_facts(message, source);
	source->storage = read_storage(message, source);
	for (size_t i = 0; i < message->n_events; i++)
		if (!read_event(message->events[i], source))
			return FAIL_CORRUPT(error, "an event is not valid");
	for (size_t i = 0; i < message->n_mappings; i++)
		if (!read_mapping(message->mappings[i], source))
			return FAIL_CORRUPT(error, "a mapping is not valid");
	read_notes(message->damage, message->n_damage, &source->damage);
	read_notes(message->warnings, message->n_warnings, &source->warnings);
	read_notes(message->trace, message->n_trace, &source->trace);
	return true;
}
