#include "perfdata/reader.h"

#include <inttypes.h>

#include "perfdata/stream.h"

/* How much is read at a time where no marker says what is safe. */
#define STEP_BYTES MIB
/* Without markers, decompressed records cannot all be held: beyond this the older half goes. */
#define UNMARKED_BUFFERS (512 * MIB / CHUNK_BYTES)
#define PREFETCH_DISTANCE 16
/* A sample says whose it is within so many bytes. */
#define IDENTITY_BYTES 56

struct entry {
	u64 time;
	const u8 *start;
	struct chunk *chunk;
	const struct event *event;
};

typedef VEC(struct entry) entry_vec;

struct source {
	struct stream *stream;
	u64 newest;  /* of all its records so far */
	u64 settled; /* nothing older than this will still come from it */
	bool has_markers;
};

struct reader {
	const struct capture *capture;
	struct progress *progress;
	struct chunks chunks;
	VEC(struct source) sources;
	bool by_time, trusts_markers;
	u64 position, total_bytes;

	entry_vec queue, spare;
	size_t next, released; /* the queue is [delivered | released | held] */
	u64 ownerless_samples, unknown_records;
	u32 an_unknown_type;
};

struct reader *reader_create(const struct capture *capture, struct progress *progress)
{
	struct reader *reader = NEW(struct reader);

	reader->capture = capture;
	reader->progress = progress;
	reader->by_time = reader->trusts_markers = true;
	vec_each(event, &capture->events) {
		reader->by_time &= event->sample_id_all && event->sample_type & SAMPLE_TIME;
		/* --overwrite writes the newest sample first and the start-up records last. */
		reader->trusts_markers &= !event->writes_backward;
	}
	for (size_t i = 0; i < capture->streams.count; i++) {
		vec_push(&reader->sources,
		         (struct source){.stream = stream_create(capture, i, &reader->chunks)});
		reader->total_bytes += capture->streams.items[i].bytes.size;
	}
	return reader;
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	vec_each(source, &reader->sources)
		stream_destroy(source->stream);
	vec_free(&reader->sources);
	vec_free(&reader->queue);
	vec_free(&reader->spare);
	chunks_release(&reader->chunks);
	free(reader);
}

static size_t end_of_run(const entry_vec *entries, size_t start)
{
	size_t end = MIN(start + 1, entries->count);

	while (end < entries->count && entries->items[end - 1].time <= entries->items[end].time)
		end++;
	return end;
}

static void merge(const struct entry *from, struct entry *to, size_t start, size_t middle,
                  size_t end)
{
	size_t left = start, right = middle, out = start;

	while (left < middle && right < end) {
		bool take_right = from[right].time < from[left].time;

		to[out++] = from[take_right ? right : left];
		right += take_right;
		left += !take_right;
	}
	memcpy(to + out, from + left, (middle - left) * sizeof(*to));
	memcpy(to + out + middle - left, from + right, (end - right) * sizeof(*to));
}

/* The queue is a few sorted runs, one per CPU, so merging them beats a general sort. Stable. */
static void sort_queue(struct reader *reader)
{
	while (end_of_run(&reader->queue, 0) < reader->queue.count) {
		entry_vec from = reader->queue, to = reader->spare;

		to.count = 0;
		vec_reserve(&to, from.count);
		while (to.count < from.count) {
			size_t middle = end_of_run(&from, to.count),
			       end = end_of_run(&from, middle);

			merge(from.items, to.items, to.count, middle, end);
			to.count = end;
		}
		reader->queue = to;
		reader->spare = from;
	}
}

static void enqueue(struct reader *reader, struct source *source, const struct record *record)
{
	struct chunk *chunk = stream_chunk(source->stream);
	u64 time = reader->by_time && record->time != UINT64_MAX ? record->time : 0;

	chunk->holders++;
	vec_push(&reader->queue, (struct entry){time, record->body.data - RECORD_HEADER_BYTES,
	                                        chunk, record->event});
	source->newest = MAX(source->newest, time);
}

static void take_record(struct reader *reader, struct source *source, const struct record *record)
{
	if (record->type <= RECORD_LAST_OF_KERNEL && record->event) {
		enqueue(reader, source, record);
	} else if (record->type == RECORD_SAMPLE) {
		reader->ownerless_samples++;
	} else if (!record_type_is_known(record->type)) {
		reader->unknown_records++;
		reader->an_unknown_type = record->type;
	}
}

/* Reads up to the next point at which more of the source's records are known to be settled. */
static void read_round(struct reader *reader, struct source *source)
{
	bool in_steps =
		!reader->by_time || (source != reader->sources.items && reader->trusts_markers);
	u64 newest_before = source->newest, start = stream_position(source->stream), bytes = 0;
	/* A longer queue is worth sorting only after more has been read. */
	u64 step = STEP_BYTES + reader->queue.count * sizeof(struct entry);
	struct record record;

	source->settled = UINT64_MAX;
	while (stream_next(source->stream, &record)) {
		bool is_marker = record.type == RECORD_FINISHED_ROUND && reader->trusts_markers;

		take_record(reader, source, &record);
		source->has_markers |= is_marker;
		bytes += record_size(&record);
		if ((is_marker && bytes >= step - STEP_BYTES) || (in_steps && bytes >= step)) {
			source->settled = newest_before;
			break;
		}
		if (reader->chunks.buffers_in_use > UNMARKED_BUFFERS && !source->has_markers &&
		    bytes >= step) {
			source->settled =
				reader->queue.count
					? reader->queue.items[reader->queue.count / 2].time
					: 0;
			break;
		}
	}
	reader->position += stream_position(source->stream) - start;
	progress_report(reader->progress, "reading", reader->position, reader->total_bytes);
}

static struct source *least_settled(struct reader *reader)
{
	struct source *least = reader->sources.items;

	vec_each(source, &reader->sources)
		if (source->settled < least->settled)
			least = source;
	return least;
}

static bool release_more(struct reader *reader)
{
	entry_vec *queue = &reader->queue;

	if (reader->next) {
		queue->count -= reader->next;
		memmove(queue->items, queue->items + reader->next,
		        queue->count * sizeof(struct entry));
	}
	reader->next = reader->released = 0;
	while (!reader->released && least_settled(reader)->settled != UINT64_MAX) {
		/* One turn for each source between sorts, however many there are. */
		for (size_t turn = 0; turn < reader->sources.count; turn++)
			if (least_settled(reader)->settled != UINT64_MAX)
				read_round(reader, least_settled(reader));
		u64 settled = least_settled(reader)->settled;

		sort_queue(reader);
		while (reader->released < queue->count &&
		       queue->items[reader->released].time <= settled)
			reader->released++;
	}
	return reader->released > 0;
}

bool reader_next(struct reader *reader, struct record *record)
{
	if (reader->next == reader->released && !release_more(reader))
		return false;
	const struct entry *entry = &reader->queue.items[reader->next++];

	if (reader->next + PREFETCH_DISTANCE < reader->released) {
		__builtin_prefetch(entry[PREFETCH_DISTANCE].start);
		__builtin_prefetch(entry[PREFETCH_DISTANCE].start + IDENTITY_BYTES);
	}
	*record = record_at(entry->start, reader->capture->swap);
	record->event = entry->event;
	record->time = entry->time;
	reader->chunks.delivered++;
	chunks_let_go(&reader->chunks, entry->chunk);
	return true;
}

u64 reader_delivered(const struct reader *reader)
{
	return reader->chunks.delivered;
}

void reader_reclaim(struct reader *reader, u64 finished)
{
	chunks_reclaim(&reader->chunks, finished);
}

void reader_report(const struct reader *reader, struct notes *damage, struct notes *remarks)
{
	vec_each(source, &reader->sources)
		stream_describe_damage(source->stream, damage);
	if (reader->ownerless_samples)
		notes_add(damage, "%" PRIu64 " sample%s of no known event had to be left out",
		          reader->ownerless_samples, plural(reader->ownerless_samples));
	if (reader->unknown_records)
		notes_add(remarks,
		          "skipped %" PRIu64
		          " record%s of an unknown type (%u), perhaps from a newer perf",
		          reader->unknown_records, plural(reader->unknown_records),
		          reader->an_unknown_type);
}
