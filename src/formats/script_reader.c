#include "formats/script_reader.h"

#include "base/limits.h"
#include "base/sort.h"
#include "formats/script_block.h"
#include "formats/script_locations.h"
#include "formats/script_threads.h"
#include "model/event_choice.h"

/* What the samples with one header key share. */
struct known_header {
	struct context context;
	u32 context_id; /* NO_ID until a sample has needed it */
};

struct sample_place {
	u32 context, stack;
};

struct script_reader {
	struct block_reader blocks;
	struct script_layout layout;
	const struct request *request;
	VEC(struct frame_cache) caches; /* by worker */

	struct profile *profile;
	struct interner event_names; /* under the ids of their events */
	struct numbering header_keys;
	VEC(struct known_header) headers; /* by the number of their key */
	struct script_threads threads;
	struct script_locations locations;
	struct keyed_stacks stacks;
	VEC(struct sample_place) places; /* of the samples of the block that is being added */
	struct bad_lines bad;
	u64 line_count;

	struct bytes unscanned; /* from the sample that is being added, until it is scanned again */
	struct script_scanner scanner;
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

/* The sample that is being added, for when one of its keys is new. */
static const struct script_sample *scan_again(struct script_reader *reader)
{
	if (reader->unscanned.size) {
		script_scanner_start(&reader->scanner, reader->unscanned, reader->layout);
		script_scanner_next(&reader->scanner);
		reader->unscanned.size = 0;
	}
	return &reader->scanner.sample;
}

static void add_location(void *context, const struct keyed_frame *frame)
{
	struct script_reader *reader = context;

	script_locations_add(&reader->locations, scan_again(reader), frame->first, frame->size);
}

static bool add_header(struct script_reader *reader, const struct script_header *header,
                       struct error *error)
{
	struct source *source = &reader->profile->source;
	struct context context =
		plain_context(intern(&reader->event_names, header->event),
	                      script_threads_add(&reader->threads, reader->profile, header));

	if (context.event == LIMIT_EVENTS)
		return FAIL(error, "has more than %d events", LIMIT_EVENTS);
	if (context.event == source->events.count)
		add_event(source, header);
	if (header->cpu != NO_ID)
		source->content |= HAS_CPUS;
	if (header->time >= FIRST_MADE_UP_TIME)
		source->events.items[context.event].has_totals = true;
	else
		context.cpu = header->cpu;
	vec_push(&reader->headers, (struct known_header){context, NO_ID});
	return true;
}

static u32 context_of(struct profile *profile, struct known_header *header, enum wait_reason wait)
{
	if (wait != NOT_WAITING) {
		struct context context = header->context;

		context.wait = wait;
		return profile_context(profile, context);
	}
	if (header->context_id == NO_ID)
		header->context_id = profile_context(profile, header->context);
	return header->context_id;
}

static bool place_sample(struct script_reader *reader, const struct script_block *block,
                         const struct keyed_sample *sample, struct error *error)
{
	struct profile *profile = reader->profile;
	u32 number = numbering_add(&reader->header_keys, sample->header_key);
	struct amount amount = {sample->weight, 1};
	u32 stack = reader->stacks.root;

	reader->unscanned = bytes_from(block->text, sample->offset);
	if (number == reader->headers.count &&
	    !add_header(reader, &scan_again(reader)->header, error))
		return false;
	struct known_header *header = &reader->headers.items[number];
	struct source_event *event = &profile->source.events.items[header->context.event];

	amount_add(&event->recorded, amount);
	note_time(&profile->source, event, sample->time);
	if (sample->has_call_chain)
		event->call_graph = CALL_GRAPH_UNKNOWN;
	/* In the header of a sample whose call chain is empty, an address is that of the data. */
	if (sample->has_call_chain || sample->is_flat || event->call_graph == CALL_GRAPH_NONE) {
		profile->source.content |= sample->content;
		if (sample->frame_count)
			stack = keyed_stacks_add(&reader->stacks,
			                         &block->frames.items[sample->first_frame],
			                         sample->frame_count);
	}
	if (stack == NO_STACK)
		return FAIL(error, "a sample has more than %d frames", LIMIT_STACK_DEPTH);
	u32 context = context_of(profile, header, keyed_stacks_take_wait(&reader->stacks, &stack));

	vec_push(&reader->places, (struct sample_place){context, stack});
	return true;
}

/* In three loops, so that the CPU waits for the tables' memory for several samples at once. */
static bool add_samples(struct script_reader *reader, const struct script_block *block,
                        struct error *error)
{
	const struct keyed_sample *samples = block->samples.items;

	vec_each(sample, &block->samples)
		if (sample->frame_count)
			keyed_stacks_prefetch(&reader->stacks,
			                      &block->frames.items[sample->first_frame],
			                      sample->frame_count);
	reader->places.count = 0;
	vec_each(sample, &block->samples)
		if (!place_sample(reader, block, sample, error))
			return false;
	for (size_t i = 0; i < reader->places.count; i++)
		profile_count(reader->profile, reader->places.items[i].context,
		              reader->places.items[i].stack, samples[i].time,
		              (struct amount){samples[i].weight, 1});
	return true;
}

static bool add_block(struct block_reader *blocks, const void *result, struct error *error)
{
	struct script_reader *reader = (struct script_reader *)blocks;
	const struct script_block *block = result;
	struct source *source = &reader->profile->source;

	if (!add_samples(reader, block, error))
		return false;
	source->lost = saturating_add(source->lost, block->scanner.lost);
	if (block->scanner.host.size && !source->host)
		source->host = source_bytes(source, block->scanner.host);
	bad_lines_append(&reader->bad, &block->scanner.bad, reader->line_count);
	reader->line_count += block->scanner.line_number;
	return true;
}

static size_t find_cut(const struct block_reader *blocks, struct bytes lines)
{
	return script_last_cut(lines, ((const struct script_reader *)blocks)->layout);
}

static void scan_block(struct block_reader *blocks, struct bytes text, u64 number, void *result,
                       unsigned worker)
{
	struct script_reader *reader = (struct script_reader *)blocks;

	script_block_scan(result, text, number, reader->layout, reader->request,
	                  &reader->caches.items[worker]);
}

static void release_block(void *result)
{
	script_block_release(result);
}

static void script_reader_release(struct script_reader *reader)
{
	vec_each(cache, &reader->caches)
		frame_cache_release(cache);
	vec_free(&reader->caches);
	interner_release(&reader->event_names);
	numbering_release(&reader->header_keys);
	vec_free(&reader->headers);
	vec_free(&reader->places);
	script_locations_release(&reader->locations);
	keyed_stacks_release(&reader->stacks);
	script_scanner_release(&reader->scanner);
}

/* Slices need the span of time, which only the end of the text tells. */
static void slice_kept_samples(const struct request *request, struct profile *profile)
{
	SCOPED(sample_list) struct sample_list kept = profile->samples;

	profile->samples = (struct sample_list){0};
	request_prepare(request, profile);
	SCOPED(sample_reader) struct sample_reader samples = sample_reader_start(&kept);

	for (struct profile_sample sample; sample_reader_next(&samples, &sample);)
		profile_keep_sample(profile, sample);
}

bool read_script(const struct text_source *text, struct script_layout layout,
                 const struct request *request, struct profile *profile, struct error *error)
{
	struct source *source = &profile->source;
	bool needs_span = request_span_need(request) != SPAN_NOT_NEEDED;
	SCOPED(script_reader)
	struct script_reader reader = {
		{find_cut, scan_block, add_block, release_block, sizeof(struct script_block)},
		layout,
		request,
		.profile = profile,
		.locations = {profile, request},
		.stacks = keyed_stacks_start(profile, add_location, &reader)};

	vec_extend_to(&reader.caches, pool_size(text->pool));
	source->format = "script";
	source->content =
		HAS_HOST | HAS_SAMPLE_ORDER | HAS_SAMPLE_COUNTS | HAS_SIGNATURES | HAS_INLINE_MARKS;
	request_prepare(request, profile);
	if (needs_span) {
		profile->keeps_samples = true;
		profile->samples.spool_limit = text->spool_limit;
	}
	if (!read_text_blocks(text, &reader.blocks, error))
		return false;
	script_threads_settle(&reader.threads, profile);
	rank_events(source);
	if (needs_span)
		slice_kept_samples(request, profile);
	bad_lines_report(&reader.bad, &source->damage);
	if (!source->events.count)
		source->why_empty = "has no samples, only side-band records";
	return true;
}
