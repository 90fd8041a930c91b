/*
 * Takes off gzip, xz, zstd or bzip2. This calls the four libraries directly because libarchive does
 * not check gzip's CRC, and discards its last buffer, with complete samples, when a stream is cut.
 */
#pragma once

#include "base/blob.h"
#include "input/kind.h"

enum wrapping_state {
	WRAPPING_WHOLE,
	WRAPPING_CUT,
	WRAPPING_CORRUPT,  /* what was decoded may be wrong */
	WRAPPING_TRAILED,  /* by bytes that may be a further stream with a damaged start */
	WRAPPING_TOO_WIDE, /* its window does not fit in memory */
};

/* What is wrong, to follow "the compressed file". */
const char *wrapping_problem(enum wrapping_state state);

struct decoder;

struct decoder *decoder_create(struct bytes wrapped);
/* liblzma decodes the blocks of one stream on so many threads of its own. */
struct decoder *decoder_create_threaded(struct bytes wrapped, unsigned threads);
void decoder_destroy(struct decoder *decoder);
/* Fills the buffer unless the data ends first. */
size_t decoder_read(struct decoder *decoder, u8 *buffer, size_t capacity);
/* The same, but it stops at the end of the first of several streams. */
size_t decoder_read_stream(struct decoder *decoder, u8 *buffer, size_t capacity);
/* What it has not consumed. */
struct bytes decoder_input(const struct decoder *decoder);
/* Once a stream has ended: all from the start of the next one, or nothing if there is none. */
struct bytes decoder_next_stream(struct decoder *decoder);
/* Once the data has ended. */
enum wrapping_state decoder_state(const struct decoder *decoder);
/* How many of the decoded bytes belong to streams that ended well, checksum and all. */
u64 decoder_verified_size(const struct decoder *decoder);

/* The start of a file under its layers of compression, if any, and as far as the limit on those
 * allows. `room` has KIND_HEAD_BYTES bytes. */
struct bytes plain_head(struct bytes file, u8 *room);
/* The kind of what lies under one layer, at the cost of decoding only its start. */
enum kind wrapped_kind(struct bytes wrapped);

/* Fails past the limit on expansion. */
bool check_unwrapped_size(u64 wrapped_size, u64 plain_size, struct error *error);
/* A damaged stream yields what precedes the damage; `state` tells. */
bool unwrap(struct bytes wrapped, const struct spool_options *options, struct blob *plain,
            enum wrapping_state *state, struct error *error);
