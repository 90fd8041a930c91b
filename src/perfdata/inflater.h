/*
 * Unpacks the records of `perf record -z`. All compressed records of a file form one zstd frame
 * that never ends. The records inside are split between them at arbitrary bytes, and plain records
 * may come in between.
 */
#pragma once

#include <zstd.h>

#include "base/text.h"
#include "perfdata/record.h"

/* All zeros is one that has met no compressed record. */
struct inflater {
	ZSTD_DCtx *zstd;
	struct text payload; /* a copy, since zstd expects its input to stay as it is */
	ZSTD_inBuffer input;
	bool may_hold_output;

	u8 *buffer;
	size_t consumed, filled, capacity;
	struct text partial; /* between two buffers: what was not consumed of the first */

	u64 read_bytes, written_bytes;
	const char *failure;
	u64 abandoned_bytes;
};

/* Only once it is drained. `follows_gap`: damage was skipped somewhere before the record. */
void inflater_add(struct inflater *inflater, const struct record *compressed, bool swap,
                  bool follows_gap);
void inflater_release(struct inflater *inflater);

void inflater_start_buffer(struct inflater *inflater, u8 *buffer, size_t capacity);
void inflater_end_buffer(struct inflater *inflater);
/* False if it is drained, or the buffer is full. */
bool inflater_next(struct inflater *inflater, const struct capture *capture, struct record *record);
/* Moves a plain record into the buffer, which must not be full. */
void inflater_keep(struct inflater *inflater, struct record *record);

/* Whether there may be no room for another record. */
static inline bool inflater_is_full(const struct inflater *inflater)
{
	return inflater->capacity - inflater->filled < UINT16_MAX;
}

static inline struct bytes inflater_unconsumed(const struct inflater *inflater)
{
	return (struct bytes){inflater->buffer + inflater->consumed,
	                      inflater->filled - inflater->consumed};
}
