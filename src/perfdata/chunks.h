/*
 * The memory that records point into: windows of the mapped input, and buffers of decompressed
 * data. A chunk is given back once nothing is queued in it and the consumer has finished with all
 * that was delivered from it, so memory does not follow the size of the capture.
 */
#pragma once

#include "base/blob.h"
#include "perfdata/segment.h"

#define BUFFER_BYTES (2 * MIB)

struct chunk {
	struct bytes bytes;
	const struct blob *blob; /* null for a buffer, which the chunk owns */
	u64 holders;             /* its stream while that fills it, and each queued sequence */
	u64 retired_at;          /* records delivered when its last holder dropped it */
	struct chunk *next_retired;
	/* The window that it was before, which may still be resident. */
	struct bytes old_bytes;
	const struct blob *old_blob;
	struct segment segment; /* the records in it */
};

/* All zeros is an empty set. */
struct chunks {
	VEC(struct chunk *) all;
	VEC(struct chunk *) spare_windows, spare_buffers;
	struct chunk *oldest_retired, *newest_retired;
	u64 delivered;
	u64 windows_in_use;
};

/* Both start with one holder. A buffer has BUFFER_BYTES bytes. */
struct chunk *chunks_new_window(struct chunks *chunks, const struct blob *blob, struct bytes bytes);
struct chunk *chunks_new_buffer(struct chunks *chunks);
/* For a new window, on any thread. Gives back the pages of the one that it was before. */
void chunk_make_resident(const struct chunk *chunk);

void chunks_retire(struct chunks *chunks, struct chunk *chunk);

static inline void chunks_drop(struct chunks *chunks, struct chunk *chunk)
{
	if (chunk && !--chunk->holders)
		chunks_retire(chunks, chunk);
}

/* The consumer no longer looks at the first `finished` records delivered. */
void chunks_reclaim(struct chunks *chunks, u64 finished);
void chunks_release(struct chunks *chunks);
