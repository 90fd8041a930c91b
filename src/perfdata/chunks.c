#include "perfdata/chunks.h"

/* The task that reuses a window gives its pages back, but more than these may never be reused. */
#define MOST_RESIDENT_SPARES 2

static struct chunk *new_chunk(struct chunks *chunks)
{
	vec_push(&chunks->all, NEW(struct chunk));
	return vec_last(&chunks->all);
}

struct chunk *chunks_new_window(struct chunks *chunks, const struct blob *blob, struct bytes bytes)
{
	struct chunk *chunk = chunks->spare_windows.count
	                              ? chunks->spare_windows.items[--chunks->spare_windows.count]
	                              : new_chunk(chunks);

	chunk->old_bytes = chunk->bytes;
	chunk->old_blob = chunk->blob;
	chunk->bytes = bytes;
	chunk->blob = blob;
	chunk->holders = 1;
	chunks->windows_in_use++;
	return chunk;
}

void chunk_make_resident(const struct chunk *chunk)
{
	blob_give_back(chunk->old_blob, chunk->old_bytes);
	blob_touch(chunk->bytes);
}

struct chunk *chunks_new_buffer(struct chunks *chunks)
{
	struct chunk *chunk;

	if (chunks->spare_buffers.count) {
		chunk = chunks->spare_buffers.items[--chunks->spare_buffers.count];
	} else {
		chunk = new_chunk(chunks);
		chunk->bytes = (struct bytes){alloc_resize(NULL, BUFFER_BYTES, 1), BUFFER_BYTES};
	}
	chunk->holders = 1;
	return chunk;
}

void chunks_retire(struct chunks *chunks, struct chunk *chunk)
{
	chunk->retired_at = chunks->delivered;
	chunk->next_retired = NULL;
	if (chunks->oldest_retired)
		chunks->newest_retired->next_retired = chunk;
	else
		chunks->oldest_retired = chunk;
	chunks->newest_retired = chunk;
}

void chunks_reclaim(struct chunks *chunks, u64 finished)
{
	while (chunks->oldest_retired && chunks->oldest_retired->retired_at <= finished) {
		struct chunk *chunk = chunks->oldest_retired;

		chunks->oldest_retired = chunk->next_retired;
		if (chunk->blob) {
			if (chunks->spare_windows.count >= MOST_RESIDENT_SPARES) {
				blob_give_back(chunk->blob, chunk->bytes);
				chunk->bytes.size = 0;
			}
			vec_push(&chunks->spare_windows, chunk);
			chunks->windows_in_use--;
		} else {
			vec_push(&chunks->spare_buffers, chunk);
		}
	}
}

void chunks_release(struct chunks *chunks)
{
	vec_each(chunk, &chunks->all) {
		if ((*chunk)->blob)
			blob_give_back((*chunk)->blob, (*chunk)->bytes);
		else
			free((void *)(*chunk)->bytes.data);
		segment_release(&(*chunk)->segment);
		free(*chunk);
	}
	vec_free(&chunks->all);
	vec_free(&chunks->spare_windows);
	vec_free(&chunks->spare_buffers);
}
