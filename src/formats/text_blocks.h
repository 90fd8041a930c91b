/* Cuts a text into blocks, has the pool's threads scan them, and takes the results in order. */
#pragma once

#include "input/text_stream.h"

/* Small enough that a block is still in the cache when its result is taken. */
#define TEXT_BLOCK_BYTES (256 * KIB)
/* LIMITS in coldflame(1) states it. */
#define LARGEST_TEXT_BLOCK (256 * MIB)

struct text_source {
	struct text_stream *stream;
	struct pool *pool;
	size_t block_size; /* a block is larger if there is nowhere to cut it */
	u64 spool_limit;
};

/* Embed it as the first member of a reader. */
struct block_reader {
	/* The last place in these whole lines where another block can start, or 0. */
	size_t (*find_cut)(const struct block_reader *reader, struct bytes lines);
	/* On any thread, in any order. The result is all zeros, or that of an earlier block. */
	void (*scan)(struct block_reader *reader, struct bytes block, u64 number, void *result,
	             unsigned worker);
	/* On the calling thread, in the order of the text. */
	bool (*add)(struct block_reader *reader, const void *result, struct error *error);
	void (*release_result)(void *result);
	size_t result_size;
};

/* The next block, which is empty at the end. It is valid until `holder` is used again. */
bool take_text_block(const struct text_source *source, const struct block_reader *reader,
                     struct text *holder, struct bytes *block, struct error *error);
/* All that are left. The stream cannot be rewound afterwards. */
bool read_text_blocks(const struct text_source *source, struct block_reader *reader,
                      struct error *error);
