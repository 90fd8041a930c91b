/*
 * Fills buffers from a stream that can only be read in order, because it comes from a feed, has
 * compressed records, or both. Any one thread at a time may do that.
 */
#pragma once

#include "perfdata/chunks.h"
#include "perfdata/fed_data.h"
#include "perfdata/inflater.h"

struct decoding {
	struct scanner *scanner;
	struct inflater inflater;
	bool has_ended;

	const struct blob *blob; /* of a mapped stream */
	size_t given_back;

	bool is_fed;
	struct fed_data fed;
	struct text unscanned; /* fed bytes that are in no segment's buffer */
	u64 scanned_before;    /* the offset of the scanner's data in the stream */
};

/* Both take over the scanner. */
void decoding_start_fed(struct decoding *decoding, struct scanner *scanner);
void decoding_start_compressed(struct decoding *decoding, struct scanner *scanner,
                               const struct blob *blob, const struct record *first_compressed);
void decoding_release(struct decoding *decoding);

/* The chunk is a buffer, with an empty segment. */
void decoding_fill(struct decoding *decoding, struct chunk *chunk);
