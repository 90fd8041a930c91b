#include "perfdata/inflater.h"

#include "base/limits.h"

/* Decompress no further ahead than the cache holds. */
#define STEP_BYTES (256 * KIB)

void inflater_add(struct inflater *inflater, const struct record *compressed, bool swap,
                  bool follows_gap)
{
	struct bytes payload = compressed->body;

	if (compressed->type == RECORD_COMPRESSED2) {
		struct cursor cursor = cursor_over(payload, swap);

		payload = bytes_slice(bytes_from(payload, sizeof(u64)), 0, cursor_u64(&cursor));
	}
	if (inflater->zstd && follows_gap && !inflater->failure)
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
	inflater->read_bytes += record_size(compressed);
	inflater->may_hold_output = true;
}

void inflater_release(struct inflater *inflater)
{
	ZSTD_freeDCtx(inflater->zstd);
	text_release(&inflater->payload);
	text_release(&inflater->partial);
}

void inflater_start_buffer(struct inflater *inflater, u8 *buffer, size_t capacity)
{
	inflater->buffer = buffer;
	inflater->capacity = capacity;
	inflater->consumed = 0;
	inflater->filled = inflater->partial.count;
	if (inflater->filled)
		memcpy(buffer, inflater->partial.items, inflater->filled);
}

void inflater_end_buffer(struct inflater *inflater)
{
	inflater->partial.count = 0;
	text_add_bytes(&inflater->partial, inflater_unconsumed(inflater));
}

static void give_up(struct inflater *inflater, const char *failure)
{
	inflater->failure = failure;
	inflater->may_hold_output = false;
	inflater->consumed = inflater->filled;
	inflater->abandoned_bytes += inflater->input.size - inflater->input.pos;
}

static void decompress_more(struct inflater *inflater)
{
	ZSTD_outBuffer output = {inflater->buffer,
	                         MIN(inflater->capacity, inflater->filled + STEP_BYTES),
	                         inflater->filled};
	size_t status = ZSTD_decompressStream(inflater->zstd, &output, &inflater->input);

	inflater->written_bytes += output.pos - inflater->filled;
	inflater->filled = output.pos;
	inflater->may_hold_output =
		output.pos == output.size || inflater->input.pos < inflater->input.size;
	if (ZSTD_isError(status))
		give_up(inflater, "is corrupt");
	else if (expands_too_much(inflater->read_bytes, inflater->written_bytes))
		give_up(inflater, "expands beyond the limit");
}

bool inflater_next(struct inflater *inflater, const struct capture *capture, struct record *record)
{
	while (inflater->consumed < inflater->filled || inflater->may_hold_output) {
		struct bytes rest = inflater_unconsumed(inflater);
		enum framing framing = record_frame(capture, rest, record);

		if (framing == FRAMING_GOOD || framing == FRAMING_DOUBTFUL) {
			inflater->consumed += record_size(record);
			return true;
		}
		if (framing == FRAMING_BAD || rest.size > UINT16_MAX)
			give_up(inflater, "is corrupt");
		else if (inflater->may_hold_output && !inflater_is_full(inflater))
			decompress_more(inflater);
		else
			break;
	}
	return false;
}

/* At the buffer's end, since a compressed record may be half written at its start. */
void inflater_keep(struct inflater *inflater, struct record *record)
{
	size_t size = RECORD_HEADER_BYTES + record->body.size;

	inflater->capacity -= size;
	memcpy(inflater->buffer + inflater->capacity, record_start(record), size);
	record->body.data = inflater->buffer + inflater->capacity + RECORD_HEADER_BYTES;
}
