#include "formats/pprof_reader.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/lines.h"
#include "base/text.h"
#include "formats/frame_names.h"
#include "formats/pprof.pb-c.h"
#include "formats/pprof_names.h"

/* Functions and locations are added in the message's order, so their numbers are their ids. */
struct pprof_reader {
	const Pprof__Profile *message;
	struct profile *profile;
	u32 count_column; /* NO_ID if no sample type counts samples */
	u32 root;
	struct numbering mapping_ids, function_ids, location_ids;
	id_vec mappings; /* the source's, by number; NO_ID for one without a path */
	VEC(struct line) lines;
	u64_vec negative_counts; /* of each column's values */
};

struct sample_labels {
	struct profile_thread thread;
	u32 cpu;
	u32 host; /* an id in the strings; 0 if it has none */
};

static struct bytes string_at(const struct pprof_reader *reader, i64 index)
{
	const Pprof__Profile *message = reader->message;

	if ((u64)index >= message->n_strings || !message->strings[index].len)
		return bytes_of("");
	return (struct bytes){message->strings[index].data, message->strings[index].len};
}

static bool string_is(const struct pprof_reader *reader, i64 index, const char *string)
{
	return bytes_equal(string_at(reader, index), bytes_of(string));
}

static struct source_event event_of(struct pprof_reader *reader, const Pprof__ValueType *type)
{
	struct source *source = &reader->profile->source;
	const char *unit = source_bytes(source, string_at(reader, type->unit));
	struct source_event event = {source_bytes(source, string_at(reader, type->name)),
	                             .call_graph = CALL_GRAPH_UNKNOWN};

	event.config = intern(&source->strings, event_base_name(event.name));
	event.levels = event_name_levels(event.name);
	if (!event.levels)
		event.levels = LEVEL_USER | LEVEL_KERNEL;
	if (same_string(event.name, "samples"))
		event.unit = UNIT_SAMPLES;
	else if (same_string(event.name, "count"))
		event.unit = UNIT_UNKNOWN;
	else if (same_string(unit, "nanoseconds"))
		event.unit = UNIT_NANOSECONDS;
	else
		event.unit = UNIT_EVENTS;
	event.is_anonymous = event.unit == UNIT_SAMPLES || event.unit == UNIT_UNKNOWN;
	if (*unit && !same_string(unit, "count") && !same_string(unit, "nanoseconds"))
		event.unit_name = unit;
	return event;
}

/* As in pprof, the last sample type is the default unless the profile names another. */
static void add_events(struct pprof_reader *reader)
{
	const Pprof__Profile *message = reader->message;
	struct source *source = &reader->profile->source;

	for (u32 i = 0; i < message->n_sample_types; i++) {
		struct source_event event = event_of(reader, message->sample_types[i]);

		if (message->sample_types[i]->name != message->default_sample_type)
			event.rank = (u32)message->n_sample_types - i;
		if (event.unit == UNIT_SAMPLES) {
			reader->count_column = i;
			source->content |= HAS_SAMPLE_COUNTS;
		}
		vec_push(&source->events, event);
	}
	vec_extend_to(&reader->negative_counts, message->n_sample_types);
}

static void add_mapping(struct pprof_reader *reader, const Pprof__Mapping *from)
{
	struct source *source = &reader->profile->source;
	struct bytes path = string_at(reader, from->path);

	if (!path.size || bytes_equal(path, bytes_of("[unknown]"))) {
		vec_push(&reader->mappings, NO_ID);
		return;
	}
	struct source_mapping mapping = mapping_from_path(source, path);

	mapping.id = build_id_parse(string_at(reader, from->build_id));
	vec_push(&reader->mappings, (u32)source->mappings.count);
	vec_push(&source->mappings, mapping);
	source->content |= HAS_MODULES | HAS_CODE_KINDS;
}

/* Sets the location's kind if the line is one of our own frames that are not code. */
static struct line line_of(struct pprof_reader *reader, const Pprof__Line *from,
                           struct location *location)
{
	struct profile *profile = reader->profile;
	u32 function = numbering_find(&reader->function_ids, from->function);
	struct line line = {NO_ID, .is_inlined = reader->lines.count > 0, .is_nameless = true};

	if (function == NO_ID)
		return line;
	struct bytes name = profile->functions.items[function].name;
	struct bytes file = string_at(reader, reader->message->functions[function]->file);

	if (name.size && !line.is_inlined)
		location->kind = (u8)kind_from_name(name, location->kind);
	if (name.size) {
		line.function = function;
		line.is_nameless = is_placeholder(name, location->kind);
	}
	if (file.size) {
		line.file = intern(&profile->strings, file);
		line.number = (u32)from->number;
		profile->source.content |= HAS_LINES;
	}
	return line;
}

static void add_location(struct pprof_reader *reader, const Pprof__Location *from)
{
	struct source *source = &reader->profile->source;
	u32 mapping = numbering_find(&reader->mapping_ids, from->mapping);
	struct location location = location_in_mapping(
		source, mapping == NO_ID ? NO_ID : reader->mappings.items[mapping]);

	location.address = from->address;
	if (from->address)
		source->content |= HAS_ADDRESSES;
	reader->lines.count = 0;
	for (size_t i = from->n_lines; i--;) {
		struct line line = line_of(reader, from->lines[i], &location);

		vec_push(&reader->lines, line);
	}
	if (!reader->lines.count)
		vec_push(&reader->lines, (struct line){NO_ID, .is_nameless = true});
	profile_add_location(reader->profile, location, reader->lines.items, reader->lines.count);
}

/* False if two entries of a table have one id. */
static bool add_tables(struct pprof_reader *reader)
{
	const Pprof__Profile *message = reader->message;

	for (size_t i = 0; i < message->n_mappings; i++) {
		if (numbering_add(&reader->mapping_ids, message->mappings[i]->id) != i)
			return false;
		add_mapping(reader, message->mappings[i]);
	}
	for (size_t i = 0; i < message->n_functions; i++) {
		struct bytes name = string_at(reader, message->functions[i]->name);

		if (numbering_add(&reader->function_ids, message->functions[i]->id) != i)
			return false;
		profile_add_function(reader->profile, name, name);
	}
	for (size_t i = 0; i < message->n_locations; i++) {
		if (numbering_add(&reader->location_ids, message->locations[i]->id) != i)
			return false;
		add_location(reader, message->locations[i]);
	}
	return true;
}

/* Producers write ids as numbers or as text. NO_ID if it is neither. */
static u32 id_in_label(const struct pprof_reader *reader, const Pprof__Label *label)
{
	struct bytes text = string_at(reader, label->text);
	u64 id = (u64)label->number;

	if (text.size && (!take_decimal(&text, &id) || text.size))
		return NO_ID;
	return (u32)MIN(id, NO_ID);
}

static struct sample_labels labels_of(struct pprof_reader *reader, const Pprof__Sample *sample)
{
	struct sample_labels labels = {{NO_ID, NO_ID, NO_ID, NO_ID}, NO_ID};

	/* Of two labels with one key, the first counts. */
	for (size_t i = sample->n_labels; i--;) {
		const Pprof__Label *label = sample->labels[i];

		if (string_is(reader, label->key, PPROF_ROOT_LABEL))
			labels.thread.name =
				intern(&reader->profile->strings, string_at(reader, label->text));
		else if (string_is(reader, label->key, "pid"))
			labels.thread.pid = id_in_label(reader, label);
		else if (string_is(reader, label->key, "tid"))
			labels.thread.tid = id_in_label(reader, label);
		else if (string_is(reader, label->key, "cpu"))
			labels.cpu = id_in_label(reader, label);
		else if (string_is(reader, label->key, PPROF_HOST_LABEL))
			labels.host =
				intern(&reader->profile->strings, string_at(reader, label->text));
	}
	return labels;
}

static void note_labels(struct pprof_reader *reader)
{
	struct source *source = &reader->profile->source;

	for (size_t i = 0; i < reader->message->n_samples; i++) {
		struct sample_labels labels = labels_of(reader, reader->message->samples[i]);

		if (labels.thread.name != NO_ID)
			source->content |= HAS_THREAD_NAMES;
		if (labels.thread.pid != NO_ID)
			source->content |= HAS_PIDS;
		if (labels.thread.tid != NO_ID)
			source->content |= HAS_TIDS;
		if (labels.cpu != NO_ID)
			source->content |= HAS_CPUS;
		if (labels.host)
			source->content |= HAS_SAMPLE_HOSTS;
	}
}

static struct context context_of(struct pprof_reader *reader, const Pprof__Sample *sample)
{
	struct sample_labels labels = labels_of(reader, sample);
	struct context context = plain_context(0, NO_ID);

	context.cpu = labels.cpu;
	context.host = labels.host;
	if (labels.thread.name != NO_ID || reader->profile->source.content & (HAS_PIDS | HAS_TIDS))
		context.thread = profile_thread(reader->profile, labels.thread);
	return context;
}

static void count_values(struct pprof_reader *reader, const i64 *values, struct context context,
                         u32 stack)
{
	struct profile *profile = reader->profile;
	i64 samples = reader->count_column == NO_ID ? 0 : values[reader->count_column];

	for (context.event = 0; context.event < profile->source.events.count; context.event++) {
		i64 weight = values[context.event];
		struct amount amount = {(u64)weight, (u64)MAX(samples, 0)};

		if (weight < 0) {
			reader->negative_counts.items[context.event]++;
		} else if (!amount_is_empty(amount)) {
			amount_add(&profile->source.events.items[context.event].recorded, amount);
			profile_count(profile, profile_context(profile, context), stack, 0, amount);
		}
	}
}

static bool add_sample(struct pprof_reader *reader, const Pprof__Sample *sample,
                       struct error *error)
{
	struct profile *profile = reader->profile;
	struct context context = context_of(reader, sample);
	u32 stack = reader->root;
	size_t depth = 0;

	if (sample->n_values != reader->message->n_sample_types)
		return FAIL(error, "corrupt: a sample has the wrong number of values");
	for (size_t i = sample->n_locations; i--;) {
		u32 location = numbering_find(&reader->location_ids, sample->locations[i]);

		if (location == NO_ID)
			return FAIL(error, "corrupt: a sample has a location that is not there");
		depth += profile->locations.items[location].line_count;
		if (depth > LIMIT_STACK_DEPTH)
			return FAIL(error, "a sample has more than %d frames", LIMIT_STACK_DEPTH);
		if (i == 0)
			context.wait = wait_reason_at(profile, location);
		if (context.wait == NOT_WAITING)
			stack = profile_stack(profile, stack, location);
	}
	count_values(reader, sample->values, context, stack);
	return true;
}

static void warn_of_negative_values(struct pprof_reader *reader)
{
	struct source *source = &reader->profile->source;

	vec_each(event, &source->events) {
		u64 count = reader->negative_counts.items[event - source->events.items];

		if (!count)
			continue;
		SCOPED(memory)
		char *warning =
			string_format("%" PRIu64 " stack%s with a negative %s left out; only "
		                      "what grew is shown",
		                      count, plural(count), event->name);

		/* An event with nothing left is never looked at. */
		if (amount_is_empty(event->recorded))
			notes_add(&source->warnings, "%s", warning);
		else
			event->warning = source_string(source, warning);
	}
}

static void describe_source(struct pprof_reader *reader)
{
	const Pprof__Profile *message = reader->message;
	struct source *source = &reader->profile->source;

	source->format = "pprof";
	source->content = HAS_HOST | HAS_EVENT_NAMES | HAS_INLINE_MARKS;
	source->wall_clock = (u64)MAX(message->start_time, 0);
	source->last_time = (u64)MAX(message->duration, 0);
	source->recording_end = source->last_time;
	for (size_t i = 0; i < message->n_comments; i++) {
		struct bytes comment = string_at(reader, message->comments[i]);

		if (bytes_start_with(comment, PPROF_HOST_COMMENT))
			source->host = source_bytes(
				source, bytes_from(comment, strlen(PPROF_HOST_COMMENT)));
	}
	add_events(reader);
	note_labels(reader);
}

static void pprof_reader_release(struct pprof_reader *reader)
{
	pprof__profile__free_unpacked((Pprof__Profile *)reader->message, NULL);
	numbering_release(&reader->mapping_ids);
	numbering_release(&reader->function_ids);
	numbering_release(&reader->location_ids);
	vec_free(&reader->mappings);
	vec_free(&reader->lines);
	vec_free(&reader->negative_counts);
}

bool read_pprof(struct bytes data, const struct request *request, struct profile *profile,
                struct error *error)
{
	SCOPED(pprof_reader)
	struct pprof_reader reader = {
		pprof__profile__unpack(NULL, data.size, data.data), profile, NO_ID,
		profile_stack_root(profile, (struct stack_root){.end = END_WHOLE})};
	const Pprof__Profile *message = reader.message;

	if (!message || !message->n_sample_types || !message->n_strings)
		return FAIL(error, "is a pprof profile that is cut short or corrupt");
	if (message->n_sample_types > LIMIT_EVENTS)
		return FAIL(error, "has more than %d sample types", LIMIT_EVENTS);
	describe_source(&reader);
	if (!add_tables(&reader))
		return FAIL(error, "corrupt: two of its entries have one id");
	request_prepare(request, profile);
	for (size_t i = 0; i < message->n_samples; i++)
		if (!add_sample(&reader, message->samples[i], error))
			return false;
	warn_of_negative_values(&reader);
	return true;
}
