#include "input/text_stream.h"

#define BYTES_TO_TELL_LINE_ENDS MIB
#define GIVEN_BACK_AT_ONCE (4 * MIB)

struct bytes whole_lines(struct bytes text)
{
	const u8 *end = text.size ? memrchr(text.data, '\n', text.size) : NULL;

	return (struct bytes){text.data, end ? (size_t)(end - text.data) + 1 : 0};
}

static bool is_read_in_place(const struct text_stream *stream)
{
	return !stream->feed && stream->encoding == UTF8 && !stream->lines_end_in_cr;
}

static void read_bytes(struct text_stream *stream, size_t size, struct text *buffer)
{
	struct bytes head = bytes_slice(stream->head, stream->head_used, size);
	size_t end = buffer->count + size;

	vec_reserve(buffer, size + 1);
	text_add_bytes(buffer, head);
	stream->head_used += head.size;
	if (stream->feed && buffer->count < end)
		buffer->count += feed_read(stream->feed, (u8 *)buffer->items + buffer->count,
		                           end - buffer->count);
	stream->has_ended = buffer->count < end;
}

static void drop_front(struct text *text, size_t size)
{
	text->count -= size;
	if (size)
		memmove(text->items, text->items + size, text->count);
}

static void extend_window(struct text_stream *stream, size_t size)
{
	struct text *undecoded = &stream->undecoded;

	drop_front(&stream->window, stream->window_used);
	stream->window_used = 0;
	size_t start = stream->window.count;

	if (stream->encoding == UTF8) {
		read_bytes(stream, size, &stream->window);
	} else {
		read_bytes(stream, size * sizeof(u16), undecoded);
		drop_front(undecoded, decode_utf16(text_bytes(undecoded), stream->encoding,
		                                   !stream->has_ended, &stream->window));
	}
	if (stream->lines_end_in_cr)
		text_replace(&stream->window, start, '\r', '\n');
}

static struct bytes rest_of_window(const struct text_stream *stream)
{
	return bytes_from(text_bytes(&stream->window), stream->window_used);
}

static struct bytes peek_bytes(struct text_stream *stream, size_t most)
{
	if (is_read_in_place(stream))
		return bytes_slice(stream->head, stream->head_used, most);
	while (rest_of_window(stream).size < most && !stream->has_ended)
		extend_window(stream, most - rest_of_window(stream).size);
	return bytes_slice(rest_of_window(stream), 0, most);
}

struct text_lines text_stream_peek(struct text_stream *stream, size_t most)
{
	struct bytes bytes = peek_bytes(stream, most);

	if (bytes.size < most)
		return (struct text_lines){bytes, true};
	return (struct text_lines){whole_lines(bytes), false};
}

/* The last byte may be a newline all the same. */
static bool has_only_carriage_returns(struct bytes text)
{
	return text.size && !memchr(text.data, '\n', text.size - 1) &&
	       memchr(text.data, '\r', text.size);
}

struct text_stream text_stream_start(struct bytes head, const struct blob *blob, struct feed *feed)
{
	enum text_encoding encoding = take_byte_order_mark(&head);
	struct text_stream stream = {head, blob, feed, encoding};

	if (has_only_carriage_returns(peek_bytes(&stream, BYTES_TO_TELL_LINE_ENDS))) {
		stream.lines_end_in_cr = true;
		text_replace(&stream.window, 0, '\r', '\n');
	}
	return stream;
}

void text_stream_release(struct text_stream *stream)
{
	text_release(&stream->undecoded);
	text_release(&stream->window);
}

struct bytes text_stream_take(struct text_stream *stream, size_t size, struct text *holder)
{
	struct bytes taken = peek_bytes(stream, size);

	if (is_read_in_place(stream)) {
		stream->head_used += size;
		return taken;
	}
	struct bytes rest = bytes_from(rest_of_window(stream), size);
	struct text spare = *holder;

	/* Whichever part is the smaller is copied. */
	spare.count = 0;
	if (rest.size < size) {
		*holder = stream->window;
		text_add_bytes(&spare, rest);
		stream->window = spare;
		stream->window_used = 0;
		return taken;
	}
	text_add_bytes(&spare, taken);
	*holder = spare;
	stream->window_used += size;
	return text_bytes(holder);
}

void text_stream_give_back(struct text_stream *stream, size_t in_use)
{
	size_t end = stream->head_used - (is_read_in_place(stream) ? in_use : 0);

	if (end < stream->head_given_back + GIVEN_BACK_AT_ONCE)
		return;
	size_t size = end - stream->head_given_back;

	blob_give_back(stream->blob, bytes_slice(stream->head, stream->head_given_back, size));
	/* The next fault maps some of these pages again. */
	stream->head_given_back += size / 2;
}

void text_stream_rewind(struct text_stream *stream)
{
	text_stream_release(stream);
	*stream = (struct text_stream){stream->head, stream->blob, stream->feed, stream->encoding,
	                               stream->lines_end_in_cr};
	if (stream->feed)
		feed_rewind(stream->feed);
}

void text_stream_forgo_rewinding(struct text_stream *stream)
{
	if (stream->feed)
		feed_forgo_rewinding(stream->feed);
}
