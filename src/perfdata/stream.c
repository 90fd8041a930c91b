#include "perfdata/stream.h"

#include <inttypes.h>
#include <zstd.h>

#include "base/limits.h"
#include "perfdata/sample_run.h"

/* Giving a window back interrupts every thread, so it is as large as all streams together allow. */
#define WINDOW_BYTES (8 * MIB)
#define SMALLEST_WINDOW (256 * KIB)
/* Beyond this, windows are dropped right after the scan and faulted in again for delivery. */
#define RESIDENT_BYTES (48 * MIB)
/* Decompress no further ahead than the cache holds. */
#define DECOMPRESSION_STEP (256 * KIB)

/*
 * All compressed records of a file form one zstd frame that never ends. The records inside are
 * split between them at arbitrary bytes, and plain records may come in between.
 */
struct inflater {
	ZSTD_DCtx *zstd;
	struct text payload; /* a copy, since zstd expects its input to stay as it is */
	ZSTD_inBuffer input;
	bool may_hold_output;
	struct chunk *buffer;
	size_t consumed, filled;
	u64 total;
	const char *failure;
	u64 abandoned_bytes;
};

struct stream {
	struct scanner scanner;
	const struct blob *blob;
	size_t number;
	struct chunks *chunks;
	struct chunk *window, *current;
	struct inflater inflater;
};

struct stream *stream_create(const struct capture *capture, size_t number, struct chunks *chunks)
{
	struct stream *stream = NEW(struct stream);

	scanner_start(&stream->scanner, capture, capture->streams.items[number].bytes);
	stream->blob = capture->streams.items[number].blob;
	stream->number = number;
	stream->chunks = chunks;
	return stream;
}

void stream_destroy(struct stream *stream)
{
	if (!stream)
		return;
	ZSTD_freeDCtx(stream->inflater.zstd);
	text_release(&stream->inflater.payload);
	free(stream);
}

static void feed(struct stream *stream, const struct record *record)
{
	struct inflater *inflater = &stream->inflater;
	struct bytes payload = record->body;

	if (record->type == RECORD_COMPRESSED2) {
		struct cursor cursor = cursor_over(payload, stream->scanner.capture->swap);

		payload = bytes_slice(bytes_from(payload, sizeof(u64)), 0, cursor_u64(&cursor));
	}
	if (inflater->zstd && stream->scanner.damage.gaps && !inflater->failure)
		inflater->failure = "cannot be decoded past damage";
	if (inflater->failure) {
		inflater->abandoned_bytes += payload.size;
		return;
	}
	if (!inflater->zstd && !(inflater->zstd = ZSTD_createDCtx()))
		out_of_memory();
	inflater->payload.count = 0;
	text_add_bytes(&inflater->payload, payload);
	inflater->input = (ZSTD_inBuffer){inflater->payload.items, payload.size, 0};
	inflater->may_hold_output = true;
}

static struct bytes unconsumed(const struct inflater *inflater)
{
	if (!inflater->buffer)
		return (struct bytes){0};
	return bytes_slice(inflater->buffer->bytes, inflater->consumed,
	                   inflater->filled - inflater->consumed);
}

static void give_up(struct inflater *inflater, const char *failure)
{
	inflater->failure = failure;
	inflater->may_hold_output = false;
	inflater->consumed = inflater->filled;
	inflater->abandoned_bytes += inflater->input.size - inflater->input.pos;
}

static void decompress_more(struct stream *stream)
{
	struct inflater *inflater = &stream->inflater;
	struct bytes partial = unconsumed(inflater);

	if (!inflater->buffer || inflater->filled == BUFFER_BYTES) {
		struct chunk *fresh = chunks_new_buffer(stream->chunks);

		if (partial.size)
			memcpy((void *)fresh->bytes.data, partial.data, partial.size);
		chunks_drop(stream->chunks, inflater->buffer);
		inflater->buffer = fresh;
		inflater->consumed = 0;
		inflater->filled = partial.size;
	}
	ZSTD_outBuffer output = {(void *)inflater->buffer->bytes.data,
	                         MIN(BUFFER_BYTES, inflater->filled + DECOMPRESSION_STEP),
	                         inflater->filled};
	size_t status = ZSTD_decompressStream(inflater->zstd, &output, &inflater->input);

	inflater->total += output.pos - inflater->filled;
	inflater->filled = output.pos;
	inflater->may_hold_output =
		output.pos == output.size || inflater->input.pos < inflater->input.size;
	if (ZSTD_isError(status))
		give_up(inflater, "is corrupt");
	else if (expands_too_much(stream->scanner.position, inflater->total))
		give_up(inflater, "expands beyond the limit");
}

static bool next_inner_record(struct stream *stream, struct record *record)
{
	struct inflater *inflater = &stream->inflater;

	while (inflater->consumed < inflater->filled || inflater->may_hold_output) {
		struct bytes rest = unconsumed(inflater);
		enum framing framing = record_frame(stream->scanner.capture, rest, record);

		if (framing == FRAMING_GOOD || framing == FRAMING_DOUBTFUL) {
			inflater->consumed += record_size(record);
			stream->current = inflater->buffer;
			return true;
		}
		if (framing == FRAMING_BAD || rest.size > UINT16_MAX)
			give_up(inflater, "is corrupt");
		else if (inflater->may_hold_output)
			decompress_more(stream);
		else
			break;
	}
	return false;
}

static void move_window(struct stream *stream, const u8 *start)
{
	struct chunk *window = stream->window;
	struct bytes data = stream->scanner.data;
	/* Compressed input is consumed slowly. */
	u64 shared = stream->inflater.zstd ? BUFFER_BYTES : WINDOW_BYTES;
	u64 size = MAX(shared / stream->scanner.capture->streams.count, SMALLEST_WINDOW);

	if (window && start < window->bytes.data + window->bytes.size)
		return;
	if (window && stream->chunks->windows_in_use * size > RESIDENT_BYTES)
		blob_give_back(window->blob, window->bytes);
	chunks_drop(stream->chunks, window);
	stream->window = chunks_new_window(stream->chunks, stream->blob,
	                                   bytes_slice(data, (u64)(start - data.data), size));
}

bool stream_next(struct stream *stream, struct record *record)
{
	for (;;) {
		if (stream->inflater.zstd && next_inner_record(stream, record))
			return true;
		if (!scanner_next(&stream->scanner, record))
			return false;
		move_window(stream, record_start(record));
		stream->current = stream->window;
		if (!record_is_compressed(record))
			return true;
		feed(stream, record);
	}
}

void stream_gather_run(struct stream *stream, struct record *sample)
{
	struct scanner *scanner = &stream->scanner;
	bool is_plain = stream->current == stream->window;
	struct bytes rest = is_plain ? bytes_from(scanner->data, scanner->position)
	                             : unconsumed(&stream->inflater);

	/* The scanner may have skipped text after it. */
	if (rest.data != sample->body.data + sample->body.size)
		return;
	sample_run_gather(scanner, rest, sample);
	if (is_plain)
		scanner->position += sample->run_tail.bytes;
	else
		stream->inflater.consumed += sample->run_tail.bytes;
}

struct chunk *stream_chunk(const struct stream *stream)
{
	return stream->current;
}

u64 stream_position(const struct stream *stream)
{
	return stream->scanner.position;
}

void stream_describe_damage(const struct stream *stream, struct notes *damage)
{
	const struct scan_damage *found = &stream->scanner.damage;
	const struct inflater *inflater = &stream->inflater;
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
	else if (found->cut_bytes || unconsumed(inflater).size)
		notes_add(damage, "%s ends in the middle of a record", subject);
}
