/* Gives a text piece by piece, as UTF-8 whose lines end in a newline, in bounded memory. */
#pragma once

#include "input/feed.h"
#include "input/text_encoding.h"

struct text_stream {
	struct bytes head;       /* all of the text unless there is a feed */
	const struct blob *blob; /* holds the head; or null */
	struct feed *feed;       /* gives what follows the head; or null */
	enum text_encoding encoding;
	bool lines_end_in_cr;

	size_t head_used, head_given_back;
	bool has_ended;
	struct text undecoded; /* UTF-16 */
	struct text window;    /* holds what was peeked at, unless that can stay in the head */
	size_t window_used;
};

struct text_lines {
	struct bytes bytes;
	bool is_all; /* that is left. Only then may the last line lack its newline */
};

struct text_stream text_stream_start(struct bytes head, const struct blob *blob, struct feed *feed);
void text_stream_release(struct text_stream *stream);

/* The lines that end within the next `most` bytes. They are valid until the next call. */
struct text_lines text_stream_peek(struct text_stream *stream, size_t most);
/* Consumes bytes that were peeked at. They are valid until `holder` is used again. */
struct bytes text_stream_take(struct text_stream *stream, size_t size, struct text *holder);
/* Lets the pages of a mapped file go, but for those of the last `in_use` bytes that were taken. */
void text_stream_give_back(struct text_stream *stream, size_t in_use);

void text_stream_rewind(struct text_stream *stream);
/* Saves keeping a copy of a pipe. */
void text_stream_forgo_rewinding(struct text_stream *stream);

/* Up to and with the last newline. */
struct bytes whole_lines(struct bytes text);
