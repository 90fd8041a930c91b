#include "perfdata/stream.h"

#include <inttypes.h>

#include "perfdata/decoding.h"

/* Giving a window back interrupts every thread, so it is as large as all streams together allow. */
#define WINDOW_BYTES SHRUNK_FOR_FUZZING(4 * MIB)
#define SMALLEST_WINDOW SHRUNK_FOR_FUZZING(256 * KIB)
/* Beyond this, windows are dropped right after the scan and faulted in again for delivery. */
#define RESIDENT_BYTES (56 * MIB)
/* For all streams together. */
#define MOST_WINDOWS_AHEAD 6
#define BUFFERS_AHEAD 4

/* A chunk, and the task that fills its segment. */
struct slot {
	struct task task;
	struct stream *stream;
	struct chunk *chunk;

	/* Of a window. Its task can only guess where its first record starts. */
	size_t from, to, guessed_start;
	struct scanner *guessing;
};

struct stream {
	struct scanner scanner;
	const struct capture *capture;
	struct input_part part;
	size_t number;
	struct chunks *chunks;
	struct stream_options options;

	bool is_decoded; /* if so, only the slots' tasks use `decoding` and the scanner */
	struct decoding decoding;
	size_t next_window;

	struct slot *slots; /* a ring, of which the first is being read */
	size_t slot_count, first, count;
	size_t taken; /* of the first one's stretches */
	u64 position;
	bool has_ended;
};

static size_t threads_of(const struct stream *stream)
{
	return stream->options.pool ? pool_size(stream->options.pool) : 1;
}

static size_t slots_ahead(const struct stream *stream, bool is_decoded)
{
	size_t threads = threads_of(stream), streams = stream->capture->streams.count;
	size_t shared = is_decoded ? BUFFERS_AHEAD : MIN(threads, MOST_WINDOWS_AHEAD);

	if (threads == 1 || streams > 4 * threads)
		return 0;
	return MAX(shared / streams, 1);
}

struct stream *stream_create(const struct capture *capture, size_t number, struct chunks *chunks,
                             struct stream_options options)
{
	struct stream *stream = NEW(struct stream);

	stream->capture = capture;
	stream->part = capture->streams.items[number];
	stream->number = number;
	stream->chunks = chunks;
	stream->options = options;
	stream->slot_count = 1 + MAX(slots_ahead(stream, false), slots_ahead(stream, true));
	stream->slots = NEW_ARRAY(struct slot, stream->slot_count);
	scanner_start(&stream->scanner, capture, stream->part.bytes);
	stream->is_decoded = capture->ending && !options.stays_in_head;
	if (stream->is_decoded)
		decoding_start_fed(&stream->decoding, &stream->scanner);
	return stream;
}

static struct slot *slot_at(const struct stream *stream, size_t place)
{
	return &stream->slots[(stream->first + place) % stream->slot_count];
}

static void wait_for(const struct stream *stream, struct slot *slot)
{
	if (stream->options.pool)
		pool_wait(stream->options.pool, &slot->task);
}

/* Keeps the first `kept` slots. */
static void drop_slots(struct stream *stream, size_t kept)
{
	for (size_t i = kept; i < stream->count; i++) {
		wait_for(stream, slot_at(stream, i));
		chunks_drop(stream->chunks, slot_at(stream, i)->chunk);
	}
	stream->count = kept;
}

void stream_destroy(struct stream *stream)
{
	if (!stream)
		return;
	drop_slots(stream, 0);
	for (size_t i = 0; i < stream->slot_count; i++)
		free(stream->slots[i].guessing);
	free(stream->slots);
	decoding_release(&stream->decoding);
	free(stream);
}

static void decode_segment(struct task *task, unsigned worker)
{
	struct slot *slot = (struct slot *)task;

	(void)worker;
	decoding_fill(&slot->stream->decoding, slot->chunk);
}

static void scan_from_guess(struct task *task, unsigned worker)
{
	struct slot *slot = (struct slot *)task;
	struct record record;

	(void)worker;
	chunk_make_resident(slot->chunk);
	if (!slot->guessing)
		slot->guessing = NEW(struct scanner);
	scanner_start(slot->guessing, slot->stream->capture, slot->stream->part.bytes);
	if (!scanner_guess_start(slot->guessing, slot->from))
		return;
	slot->guessed_start = slot->guessing->position;
	while (slot->guessing->position < slot->to &&
	       scanner_next_ordinary(slot->guessing, &record))
		segment_add_scanned(&slot->chunk->segment, slot->guessing, &record, slot->to);
}

/* Windows end where pages do, and in the same places with any number of threads. */
static void choose_window(struct stream *stream, struct slot *slot)
{
	struct bytes data = stream->part.bytes;
	size_t size = WINDOW_BYTES;
	size_t lead = data.size ? (size_t)(data.data - stream->part.blob->bytes.data) : 0;

	while (size > SMALLEST_WINDOW && size * stream->capture->streams.count > WINDOW_BYTES)
		size /= 2;
	slot->from = stream->next_window;
	slot->to = MIN(slot->from + size - (lead + slot->from) % size, data.size);
	slot->guessed_start = SIZE_MAX;
	slot->chunk = chunks_new_window(stream->chunks, stream->part.blob,
	                                bytes_slice(data, slot->from, slot->to - slot->from));
	stream->next_window = slot->to;
}

static struct slot *add_slot(struct stream *stream)
{
	struct slot *slot = slot_at(stream, stream->count++);

	slot->stream = stream;
	slot->task.run = stream->is_decoded ? decode_segment : scan_from_guess;
	if (stream->is_decoded)
		slot->chunk = chunks_new_buffer(stream->chunks);
	else
		choose_window(stream, slot);
	slot->chunk->segment.by_time = stream->options.by_time;
	slot->chunk->segment.gathers_runs = stream->options.gathers_runs;
	segment_clear(&slot->chunk->segment);
	return slot;
}

static void start_slots_ahead(struct stream *stream)
{
	while (stream->count <= slots_ahead(stream, stream->is_decoded) &&
	       (stream->is_decoded || stream->next_window < stream->part.bytes.size)) {
		struct task *before =
			stream->is_decoded ? &slot_at(stream, stream->count - 1)->task : NULL;

		pool_submit_after(stream->options.pool, &add_slot(stream)->task, before);
	}
}

/* Takes what was scanned from a guess if that was right, and scans the rest of the window. */
static void finish_window(struct stream *stream, struct slot *slot)
{
	struct scanner *scanner = &stream->scanner;
	struct segment *segment = &slot->chunk->segment;
	struct record record;

	if (slot->guessed_start == scanner->position)
		scanner_catch_up(scanner, slot->guessing);
	else
		segment_clear(segment);
	while (!stream->is_decoded && scanner->position < slot->to &&
	       scanner_next(scanner, &record)) {
		if (record_is_compressed(&record)) {
			drop_slots(stream, 1);
			decoding_start_compressed(&stream->decoding, scanner, stream->part.blob,
			                          &record);
			stream->is_decoded = true;
		} else {
			segment_add_scanned(segment, scanner, &record, slot->to);
		}
	}
	segment->position = scanner->position;
	segment->is_last = !stream->is_decoded && scanner->position == scanner->data.size;
}

static void drop_first_slot(struct stream *stream)
{
	struct chunk *chunk = slot_at(stream, 0)->chunk;

	if (chunk->blob && stream->chunks->windows_in_use * chunk->bytes.size > RESIDENT_BYTES)
		blob_give_back(chunk->blob, chunk->bytes);
	stream->has_ended = chunk->segment.is_last;
	chunks_drop(stream->chunks, chunk);
	stream->first = (stream->first + 1) % stream->slot_count;
	stream->count--;
}

static bool move_to_next_segment(struct stream *stream)
{
	if (stream->count)
		drop_first_slot(stream);
	if (stream->has_ended) {
		drop_slots(stream, 0);
		return false;
	}
	struct slot *slot = slot_at(stream, 0);

	if (stream->count)
		wait_for(stream, slot);
	else if (stream->is_decoded)
		decoding_fill(&stream->decoding, add_slot(stream)->chunk);
	else
		chunk_make_resident(add_slot(stream)->chunk);
	if (!stream->is_decoded)
		finish_window(stream, slot);
	if (!slot->chunk->segment.is_last)
		start_slots_ahead(stream);
	stream->taken = 0;
	stream->position = slot->chunk->segment.position;
	return true;
}

const struct stretch *stream_next(struct stream *stream)
{
	if ((!stream->count || stream->taken == stream_chunk(stream)->segment.stretches.count) &&
	    !move_to_next_segment(stream))
		return NULL;
	return &stream_chunk(stream)->segment.stretches.items[stream->taken++];
}

struct chunk *stream_chunk(const struct stream *stream)
{
	return stream->slots[stream->first].chunk;
}

u64 stream_position(const struct stream *stream)
{
	return stream->position;
}

void stream_describe_damage(const struct stream *stream, struct notes *damage)
{
	const struct scan_damage *found = &stream->scanner.damage;
	const struct inflater *inflater = &stream->decoding.inflater;
	const char *subject = stream->number ? "a data.N file" : "the data";

	if (found->gaps)
		notes_add(damage,
		          "%s is corrupt in %" PRIu64 " place%s, where %" PRIu64
		          " bytes were skipped",
		          subject, found->gaps, plural(found->gaps), found->skipped_bytes);
	if (found->zero_bytes)
		notes_add(damage, "%s ends in %" PRIu64 " zero bytes", subject, found->zero_bytes);
	if (found->doubted_samples)
		notes_add(damage,
		          "%" PRIu64 " sample%s at the edge of the damage cannot be trusted",
		          found->doubted_samples, plural(found->doubted_samples));
	if (inflater->failure)
		notes_add(damage, "the compressed data %s, so its last %" PRIu64 " bytes are lost",
		          inflater->failure, inflater->abandoned_bytes);
	else if (found->cut_bytes || inflater->partial.count)
		notes_add(damage, "%s ends in the middle of a record", subject);
}
