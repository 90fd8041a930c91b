#include "input/parallel_decoder.h"

#include "base/text.h"

#define MOST_AHEAD 8
/* The rest of a longer stream is decoded as it is read. */
#define MOST_BYTES_AHEAD (16 * MIB)
/* After a stream this long the next ones are likely to be too, and their starts would only wait. */
#define LONG_STREAM (4 * MOST_BYTES_AHEAD)
#define STEP_BYTES (128 * KIB)
#define SEARCHED_BYTES (32 * MIB)
/* Beyond this, no more is decoded in vain than to good purpose. */
#define FREE_WASTE (64 * MIB)

struct stream_ahead {
	struct task task;
	const u8 *start;
	struct decoder *decoder;
	struct text decoded;
};

struct parallel_decoder {
	struct bytes wrapped;
	struct pool *pool;
	struct decoder *current;
	struct text decoded; /* the start of the current stream, if that was decoded ahead */
	size_t taken;
	struct stream_ahead ahead[MOST_AHEAD]; /* a ring */
	size_t first, count;
	VEC(struct text) spares; /* fresh memory would cost as much as the decoding */
	size_t searched;         /* no stream that starts before it is still to be found */
	u64 read_bytes, wasted_bytes;
	u64 read_before_current;
};

struct parallel_decoder *parallel_decoder_create(struct bytes wrapped, struct pool *pool)
{
	struct parallel_decoder *decoder = NEW(struct parallel_decoder);

	decoder->wrapped = wrapped;
	decoder->pool = pool;
	decoder->current = decoder_create_threaded(wrapped, pool_size(pool));
	return decoder;
}

static struct stream_ahead *take_first(struct parallel_decoder *decoder)
{
	struct stream_ahead *stream = &decoder->ahead[decoder->first];

	pool_join(decoder->pool, &stream->task);
	decoder->first = (decoder->first + 1) % MOST_AHEAD;
	decoder->count--;
	return stream;
}

static void keep_as_spare(struct parallel_decoder *decoder, struct text *buffer)
{
	buffer->count = 0;
	if (buffer->items)
		vec_push(&decoder->spares, *buffer);
	*buffer = (struct text){0};
}

static void discard_first(struct parallel_decoder *decoder)
{
	struct stream_ahead *stream = take_first(decoder);

	decoder->wasted_bytes += MAX(stream->decoded.count, STEP_BYTES);
	decoder_destroy(stream->decoder);
	keep_as_spare(decoder, &stream->decoded);
}

void parallel_decoder_destroy(struct parallel_decoder *decoder)
{
	if (!decoder)
		return;
	while (decoder->count)
		discard_first(decoder);
	decoder_destroy(decoder->current);
	vec_each(spare, &decoder->spares)
		text_release(spare);
	vec_free(&decoder->spares);
	text_release(&decoder->decoded);
	free(decoder);
}

static void decode_ahead(struct task *task, unsigned worker)
{
	struct stream_ahead *stream = (struct stream_ahead *)task;
	struct text *decoded = &stream->decoded;

	(void)worker;
	for (size_t size = STEP_BYTES; size == STEP_BYTES && decoded->count < MOST_BYTES_AHEAD;) {
		vec_reserve(decoded, STEP_BYTES);
		size = decoder_read_stream(stream->decoder, (u8 *)decoded->items + decoded->count,
		                           STEP_BYTES);
		decoded->count += size;
	}
}

/* `position` is where the current stream starts. */
static void start_streams_ahead(struct parallel_decoder *decoder, size_t position)
{
	size_t threads = pool_size(decoder->pool),
	       most = threads > 1 ? MIN(threads, MOST_AHEAD) : 0;
	struct bytes near = bytes_slice(decoder->wrapped, 0, position + SEARCHED_BYTES);
	enum kind kind = kind_of(decoder->wrapped);

	decoder->searched = MAX(decoder->searched, position + 1);
	while (decoder->count < most && decoder->wasted_bytes < decoder->read_bytes + FREE_WASTE) {
		decoder->searched += find_magic(kind, bytes_from(near, decoder->searched));
		if (decoder->searched >= near.size)
			return;
		struct bytes rest = bytes_from(decoder->wrapped, decoder->searched++);
		struct stream_ahead *stream =
			&decoder->ahead[(decoder->first + decoder->count) % MOST_AHEAD];

		if (kind_of(rest) != kind)
			continue;
		*stream = (struct stream_ahead){{decode_ahead}, rest.data, decoder_create(rest)};
		if (decoder->spares.count)
			stream->decoded = decoder->spares.items[--decoder->spares.count];
		decoder->count++;
		pool_submit_long(decoder->pool, &stream->task);
	}
}

static bool move_to_next_stream(struct parallel_decoder *decoder)
{
	struct bytes next = decoder_next_stream(decoder->current);

	if (!next.size)
		return false;
	decoder_destroy(decoder->current);
	keep_as_spare(decoder, &decoder->decoded);
	decoder->taken = 0;
	while (decoder->count && decoder->ahead[decoder->first].start < next.data)
		discard_first(decoder);
	if (decoder->count && decoder->ahead[decoder->first].start == next.data) {
		struct stream_ahead *stream = take_first(decoder);

		decoder->current = stream->decoder;
		decoder->decoded = stream->decoded;
	} else {
		decoder->current = decoder_create(next);
	}
	if (decoder->read_bytes - decoder->read_before_current < LONG_STREAM)
		start_streams_ahead(decoder, (size_t)(next.data - decoder->wrapped.data));
	decoder->read_before_current = decoder->read_bytes;
	return true;
}

size_t parallel_decoder_read(struct parallel_decoder *decoder, u8 *buffer, size_t capacity)
{
	size_t filled = 0;

	do {
		size_t before = filled;
		struct bytes ready = bytes_slice(text_bytes(&decoder->decoded), decoder->taken,
		                                 capacity - filled);

		if (ready.size)
			memcpy(buffer + filled, ready.data, ready.size);
		decoder->taken += ready.size;
		filled += ready.size;
		filled += decoder_read_stream(decoder->current, buffer + filled, capacity - filled);
		decoder->read_bytes += filled - before;
	} while (filled < capacity && move_to_next_stream(decoder));
	return filled;
}

size_t parallel_decoder_position(const struct parallel_decoder *decoder)
{
	return decoder->wrapped.size - decoder_input(decoder->current).size;
}

enum wrapping_state parallel_decoder_state(const struct parallel_decoder *decoder)
{
	return decoder_state(decoder->current);
}
