#include "formats/script_reader.h"

#include "base/limits.h"
#include "base/sort.h"
#include "formats/frame_names.h"
#include "formats/script_stacks.h"
#include "model/event_choice.h"

struct script_reader {
	struct bytes text;
	struct profile *profile;
	struct interner event_names; /* under the ids of their events */
	enum { IDS_NOT_CHECKED, IDS_EVERYWHERE, IDS_MISSING } ids;
	u32 root;
	struct script_stacks stacks;
};

static bool counts_time(const char *event)
{
	static const char *const names[] = {"cpu-clock", "task-clock", "offcpu-time", OFF_CPU_NAME,
	                                    WALL_TIME_NAME};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (event_names_match(event, names[i]))
			return true;
	return false;
}

static void add_event(struct source *source, const struct script_header *header)
{
	struct source_event event = {.name = "unnamed",
	                             .is_anonymous = !header->event.size,
	                             .call_graph = CALL_GRAPH_NONE};

	if (header->event.size) {
		event.name = source_bytes(source, header->event);
		source->content |= HAS_EVENT_NAMES;
	}
	event.config = intern(&source->strings, event_base_name(event.name));
	event.levels = event_name_levels(event.name);
	if (!event.levels)
		event.levels = LEVEL_USER | LEVEL_KERNEL;
	if (!header->has_period)
		event.unit = UNIT_SAMPLES;
	else if (counts_time(event.name))
		event.unit = UNIT_NANOSECONDS;
	else
		event.unit = UNIT_EVENTS;
	vec_push(&source->events, event);
}

/* Text has no list of events to say which comes first, so the busiest does. */
static void rank_events(struct source *source)
{
	SCOPED(vec) keyed_vec order = {0};

	for (size_t i = 0; i < source->events.count; i++)
		vec_push(&order,
		         (struct keyed){UINT64_MAX - source->events.items[i].recorded.samples, i});
	keyed_sort(order.items, order.count);
	for (u32 rank = 0; rank < order.count; rank++)
		source->events.items[order.items[rank].value].rank = rank;
}

static struct amount amount_of(const struct script_header *header)
{
	return (struct amount){header->has_period ? header->period : 1, 1};
}

static void note_time(struct source *source, struct source_event *event, u64 time)
{
	if (!time || time >= FIRST_MADE_UP_TIME)
		return;
	struct span span = {source->first_time, source->last_time};

	span_include(&event->span, (struct span){time, time});
	span_include(&span, event->span);
	source->content |= HAS_TIMES;
	source->first_time = span.first;
	source->last_time = span.last;
	source->recording_start = span.first;
	source->recording_end = span.last;
}

/* Adds the sample to what the source says of its events and times. */
static bool note_sample(struct script_reader *reader, const struct script_sample *sample,
                        struct error *error)
{
	const struct script_header *header = &sample->header;
	struct source *source = &reader->profile->source;
	u32 id = intern(&reader->event_names, header->event);

	if (id == LIMIT_EVENTS)
		return FAIL(error, "has more than %d events", LIMIT_EVENTS);
	if (id == source->events.count)
		add_event(source, header);
	amount_add(&source->events.items[id].recorded, amount_of(header));
	note_time(source, &source->events.items[id], header->time);
	return true;
}

/* An extra pass, for when the span of time must be known before any sample is counted. */
static bool note_all_samples(struct script_reader *reader, struct error *error)
{
	SCOPED(script_scanner) struct script_scanner scanner = script_scanner_start(reader->text);

	for (const struct script_sample *sample; (sample = script_scanner_next(&scanner));)
		if (!note_sample(reader, sample, error))
			return false;
	rank_events(&reader->profile->source);
	return true;
}

/* An extra pass too, which text with perf's usual fields never needs. */
static bool all_headers_have_ids(struct script_reader *reader)
{
	if (reader->ids == IDS_NOT_CHECKED) {
		SCOPED(script_scanner)
		struct script_scanner scanner = script_scanner_start(reader->text);
		const struct script_sample *sample;

		do
			sample = script_scanner_next(&scanner);
		while (sample && sample->header.has_tid);
		reader->ids = sample ? IDS_MISSING : IDS_EVERYWHERE;
	}
	return reader->ids == IDS_EVERYWHERE;
}

static u32 thread_of(struct script_reader *reader, const struct script_header *header)
{
	struct profile *profile = reader->profile;
	struct source *source = &profile->source;
	struct profile_thread thread = {NO_ID, NO_ID, NO_ID, NO_ID};
	struct bytes comm = header->comm_and_id;

	if (has_certain_id(header) || all_headers_have_ids(reader)) {
		comm = header->comm;
		thread.pid = header->pid;
		thread.tid = header->tid;
		source->content |= header->has_pid ? HAS_PIDS | HAS_TIDS : HAS_TIDS;
	}
	if (comm.size)
		source->content |= HAS_THREAD_NAMES;
	thread.name = intern(&profile->strings, comm);
	return profile_thread(profile, thread);
}

static bool add_sample(struct script_reader *reader, const struct script_sample *sample,
                       struct bad_lines *bad, struct error *error)
{
	const struct script_header *header = &sample->header;
	struct profile *profile = reader->profile;
	struct context context = plain_context(intern(&reader->event_names, header->event),
	                                       thread_of(reader, header));
	id_vec *locations = &reader->stacks.locations;
	struct source_event *event = &profile->source.events.items[context.event];
	u32 stack = reader->root;
	size_t depth = 0;

	context.cpu = header->cpu;
	if (header->time >= FIRST_MADE_UP_TIME) {
		context.cpu = NO_ID;
		event->has_totals = true;
	}
	if (header->cpu != NO_ID)
		profile->source.content |= HAS_CPUS;
	if (sample->has_call_chain)
		event->call_graph = CALL_GRAPH_UNKNOWN;
	/* In the header of a sample whose call chain is empty, an address is that of the data. */
	if (sample->has_call_chain || event->call_graph == CALL_GRAPH_NONE)
		script_stacks_locate(&reader->stacks, sample, bad);
	else
		locations->count = 0;
	if (locations->count)
		context.wait = wait_reason_at(profile, vec_last(locations));
	if (context.wait != NOT_WAITING)
		locations->count--;
	vec_each(location, locations) {
		depth += profile->locations.items[*location].line_count;
		if (depth > LIMIT_STACK_DEPTH)
			return FAIL(error, "a sample has more than %d frames", LIMIT_STACK_DEPTH);
		stack = profile_stack(profile, stack, *location);
	}
	profile_count(profile, profile_context(profile, context), stack, header->time,
	              amount_of(header));
	return true;
}

static void script_reader_release(struct script_reader *reader)
{
	interner_release(&reader->event_names);
	script_stacks_release(&reader->stacks);
}

bool looks_like_script(struct bytes text)
{
	return script_layout_of(text).is_script;
}

bool read_script(struct bytes text, const struct request *request, struct profile *profile,
                 struct error *error)
{
	struct source *source = &profile->source;
	bool needs_span = request_span_need(request) != SPAN_NOT_NEEDED;
	SCOPED(script_scanner) struct script_scanner scanner = script_scanner_start(text);
	SCOPED(script_reader)
	struct script_reader reader = {
		text, profile,
		.root = profile_stack_root(profile, (struct stack_root){.end = END_WHOLE}),
		.stacks = {profile, request}};

	source->format = "script";
	source->content =
		HAS_HOST | HAS_SAMPLE_ORDER | HAS_SAMPLE_COUNTS | HAS_SIGNATURES | HAS_INLINE_MARKS;
	if (needs_span && !note_all_samples(&reader, error))
		return false;
	request_prepare(request, profile);
	for (const struct script_sample *sample; (sample = script_scanner_next(&scanner));) {
		if (!needs_span && !note_sample(&reader, sample, error))
			return false;
		if (!add_sample(&reader, sample, &scanner.bad, error))
			return false;
	}
	rank_events(source);
	source->lost = scanner.lost;
	if (scanner.host.size)
		source->host = source_bytes(source, scanner.host);
	bad_lines_report(&scanner.bad, &source->damage);
	if (!source->events.count)
		source->why_empty = "has no samples, only side-band records";
	return true;
}
