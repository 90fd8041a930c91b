#include "perfdata/reader.h"

#include <inttypes.h>

#include "perfdata/queue.h"
#include "perfdata/stream.h"

/* How much is read at a time where no marker says what is safe. */
#define STEP_BYTES MIB
/* Shorter rounds are taken together, which costs little and forgives a record that is delayed. */
#define SHORTEST_ROUND SHRUNK_FOR_FUZZING(256 * KIB)
/* How many decoded bytes are taken for a round where no marker comes. Two rounds are held. */
#define ASSUMED_ROUND SHRUNK_FOR_FUZZING(32 * MIB)
#define LONG_ASSUMED_ROUND (256 * MIB)

struct source {
	struct stream *stream;
	u64 newest;  /* of all its records so far */
	u64 settled; /* nothing older than this will still come from it */
	u64 newest_at_marker;
	u64 assumed_settled; /* for want of a marker */
	bool has_markers;
};

struct reader {
	const struct capture *capture;
	struct reader_options options;
	struct chunks chunks;
	VEC(struct source) sources;
	VEC(struct source *) heap; /* a heap, by how far each is settled */
	bool by_time, trusts_markers;
	u64 position, total_bytes;

	struct queue queue;
	u64 late_records, ownerless_samples, unknown_records;
	u32 an_unknown_type;
};

struct reader *reader_create(const struct capture *capture, struct reader_options options)
{
	struct reader *reader = NEW(struct reader);

	reader->capture = capture;
	reader->options = options;
	reader->queue = (struct queue){capture, &reader->chunks};
	reader->by_time = reader->trusts_markers = true;
	vec_each(event, &capture->events) {
		reader->by_time &= event->sample_id_all && event->sample_type & SAMPLE_TIME;
		/* --overwrite writes the newest sample first and the start-up records last. */
		reader->trusts_markers &= !event->writes_backward;
	}
	struct stream_options streaming = {options.pool, reader->by_time, options.gathers_runs};

	for (size_t i = 0; i < capture->streams.count; i++) {
		vec_push(&reader->sources,
		         (struct source){
				 .stream = stream_create(capture, i, &reader->chunks, streaming)});
		reader->total_bytes += capture->streams.items[i].bytes.size;
	}
	if (capture->ending)
		reader->total_bytes = capture->data_size;
	vec_each(source, &reader->sources)
		vec_push(&reader->heap, source);
	return reader;
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	vec_each(source, &reader->sources)
		stream_destroy(source->stream);
	vec_free(&reader->sources);
	vec_free(&reader->heap);
	queue_release(&reader->queue);
	chunks_release(&reader->chunks);
	free(reader);
}

static void count_late_records(struct reader *reader, const struct source *source,
                               const struct stretch *stretch)
{
	const struct segment *segment = &stream_chunk(source->stream)->segment;

	for (u32 i = 0; i < stretch->sequence_count; i++) {
		const struct sequence *sequence =
			&segment->sequences.items[stretch->first_sequence + i];
		const struct listed_record *records =
			&segment->lists[sequence->list].items[sequence->first];

		/* perf ends with its counts of lost samples, which need no order. */
		for (u32 k = 0; k < sequence->count && records[k].time < source->assumed_settled;
		     k++)
			reader->late_records += records[k].header.type != RECORD_LOST_SAMPLES;
	}
}

static void take_stretch(struct reader *reader, struct source *source,
                         const struct stretch *stretch)
{
	count_late_records(reader, source, stretch);
	queue_add(&reader->queue, stream_chunk(source->stream), stretch);
	source->newest = MAX(source->newest, stretch->newest);
	reader->ownerless_samples += stretch->ownerless_samples;
	reader->unknown_records += stretch->unknown_records;
	if (stretch->unknown_records)
		reader->an_unknown_type = stretch->an_unknown_type;
}

static u64 longest_round(const struct reader *reader, const struct source *source)
{
	if (stream_chunk(source->stream)->blob ||
	    (source->has_markers && reader->options.holds_much))
		return UINT64_MAX;
	return source->has_markers || reader->options.holds_much ? LONG_ASSUMED_ROUND
	                                                         : ASSUMED_ROUND;
}

/* Reads up to the next point at which more of the source's records are known to be settled. */
static void read_round(struct reader *reader, struct source *source)
{
	bool in_steps =
		!reader->by_time || (source != reader->sources.items && reader->trusts_markers);
	u64 newest_before = source->newest, start = stream_position(source->stream), bytes = 0;

	source->settled = UINT64_MAX;
	for (const struct stretch *stretch; (stretch = stream_next(source->stream));) {
		bool is_marker = stretch->ends_with_marker && reader->trusts_markers;

		take_stretch(reader, source, stretch);
		source->has_markers |= is_marker;
		bytes += stretch->bytes;
		if ((is_marker && bytes >= SHORTEST_ROUND) || (in_steps && bytes >= STEP_BYTES)) {
			source->settled = source->newest_at_marker;
			source->newest_at_marker = source->newest;
			break;
		}
		if (bytes >= longest_round(reader, source)) {
			source->settled = source->assumed_settled = newest_before;
			break;
		}
	}
	reader->position += stream_position(source->stream) - start;
	progress_report(reader->options.progress, "reading", reader->position, reader->total_bytes);
}

static struct source *least_settled(const struct reader *reader)
{
	return reader->heap.items[0];
}

static bool is_less_settled(const struct source *a, const struct source *b)
{
	return a->settled != b->settled ? a->settled < b->settled : a < b;
}

static void sift_down_first(struct reader *reader)
{
	struct source **heap = reader->heap.items, *moved = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < reader->heap.count; at = child) {
		if (child + 1 < reader->heap.count && is_less_settled(heap[child + 1], heap[child]))
			child++;
		if (!is_less_settled(heap[child], moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

/* False at the end. Each source has one turn between deliveries, however many there are. */
static bool read_more(struct reader *reader)
{
	size_t turn = 0;

	for (; turn < reader->sources.count && least_settled(reader)->settled != UINT64_MAX;
	     turn++) {
		read_round(reader, least_settled(reader));
		sift_down_first(reader);
	}
	reader->queue.settled = least_settled(reader)->settled;
	return turn > 0;
}

bool reader_next(struct reader *reader, struct record *record)
{
	while (!queue_take(&reader->queue, record))
		if (!read_more(reader) ||
		    (reader->late_records && reader->options.stops_at_late_record))
			return false;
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

bool reader_saw_rewrite(const struct reader *reader)
{
	return reader->queue.saw_rewrite;
}

bool reader_saw_late_record(const struct reader *reader)
{
	return reader->late_records;
}

void reader_report(const struct reader *reader, struct notes *damage, struct notes *remarks)
{
	vec_each(source, &reader->sources)
		stream_describe_damage(source->stream, damage);
	if (reader->late_records)
		notes_add(damage,
		          "it lacks round markers, and %" PRIu64
		          " record%s came too late to be put in order, so stacks may be wrong",
		          reader->late_records, plural(reader->late_records));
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
