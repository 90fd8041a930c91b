#include "formats/script_reader.h"

#include "base/limits.h"
#include "base/sort.h"
#include "formats/frame_names.h"
#include "formats/script_stacks.h"
#include "model/event_choice.h"

struct script_reader {
	struct profile *profile;
	struct interner event_names; /* under the ids of their events */
	bool some_header_lacks_id;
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

static void note_time(struct source *source, u64 time)
{
	if (!time || time >= FIRST_MADE_UP_TIME)
		return;
	source->content |= HAS_TIMES;
	source->first_time = source->first_time ? MIN(source->first_time, time) : time;
	source->last_time = MAX(source->last_time, time);
	source->recording_start = source->first_time;
	source->recording_end = source->last_time;
}

/* The first pass finds the events and the span of time, which counting needs. */
static bool survey(struct script_reader *reader, struct bytes text, struct error *error)
{
	struct source *source = &reader->profile->source;
	SCOPED(script_scanner) struct script_scanner scanner = script_scanner_start(text);

	for (const struct script_sample *sample; (sample = script_scanner_next(&scanner));) {
		const struct script_header *header = &sample->header;
		u32 id = intern(&reader->event_names, header->event);

		if (id == LIMIT_EVENTS)
			return FAIL(error, "has more than %d events", LIMIT_EVENTS);
		if (id == source->events.count)
			add_event(source, header);
		amount_add(&source->events.items[id].recorded, amount_of(header));
		if (sample->has_call_chain)
			source->events.items[id].call_graph = CALL_GRAPH_UNKNOWN;
		reader->some_header_lacks_id |= !header->has_tid;
		note_time(source, header->time);
	}
	rank_events(source);
	source->lost = scanner.lost;
	if (scanner.host.size)
		source->host = source_bytes(source, scanner.host);
	return true;
}

static u32 thread_of(struct script_reader *reader, const struct script_header *header)
{
	struct profile *profile = reader->profile;
	struct source *source = &profile->source;
	struct profile_thread thread = {NO_ID, NO_ID, NO_ID, NO_ID};
	struct bytes comm = header->comm_and_id;

	if (!reader->some_header_lacks_id || has_certain_id(header)) {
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
	u32 stack = reader->root;
	size_t depth = 0;

	context.cpu = header->cpu;
	if (header->cpu != NO_ID)
		profile->source.content |= HAS_CPUS;
	/* In the header of a sample whose call chain is empty, an address is that of the data. */
	if (sample->has_call_chain ||
	    profile->source.events.items[context.event].call_graph == CALL_GRAPH_NONE)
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
	SCOPED(script_scanner) struct script_scanner scanner = script_scanner_start(text);
	SCOPED(script_reader)
	struct script_reader reader = {
		profile, .root = profile_stack_root(profile, (struct stack_root){.end = END_WHOLE}),
		.stacks = {profile, request}};

	source->format = "script";
	source->content =
		HAS_HOST | HAS_SAMPLE_ORDER | HAS_SAMPLE_COUNTS | HAS_SIGNATURES | HAS_INLINE_MARKS;
	if (!survey(&reader, text, error))
		return false;
	request_prepare(request, profile);
	for (const struct script_sample *sample; (sample = script_scanner_next(&scanner));)
		if (!add_sample(&reader, sample, &scanner.bad, error))
			return false;
	bad_lines_report(&scanner.bad, &source->damage);
	if (!source->events.count)
		source->why_empty = "has no samples, only side-band records";
	return true;
}
