#include "input/pipe_copy.h"

#include <zstd.h>

#include "base/spool.h"
#include "base/text.h"

#define FRAME_BYTES MIB
#define MOST_FRAMES 16
/* The copy is seldom read, and faster levels make it half as large again. */
#define LEVEL (-1)

struct copied_frame {
	struct task task;
	ZSTD_CCtx *zstd;
	struct text plain, compressed;
};

struct pipe_copy {
	struct pool *pool;
	struct spool_options options;
	struct spool spool;
	struct copied_frame frames[MOST_FRAMES]; /* a ring */
	size_t frame_count, current;
};

struct pipe_copy *pipe_copy_create(const struct spool_options *options, struct pool *pool)
{
	struct pipe_copy *copy = NEW(struct pipe_copy);

	copy->pool = pool;
	copy->options = *options;
	copy->options.progress = NULL; /* only the main thread may report */
	copy->spool = spool_start(&copy->options);
	copy->frame_count = MIN(2 * pool_size(pool) - 1, MOST_FRAMES);
	return copy;
}

void pipe_copy_destroy(struct pipe_copy *copy)
{
	if (!copy)
		return;
	for (struct copied_frame *frame = copy->frames; frame < copy->frames + MOST_FRAMES;
	     frame++) {
		pool_join(copy->pool, &frame->task);
		ZSTD_freeCCtx(frame->zstd);
		text_release(&frame->plain);
		text_release(&frame->compressed);
	}
	spool_release(&copy->spool);
	free(copy);
}

static void compress_frame(struct task *task, unsigned worker)
{
	struct copied_frame *frame = (struct copied_frame *)task;
	size_t room = ZSTD_compressBound(frame->plain.count);

	(void)worker;
	if (!frame->zstd && !(frame->zstd = ZSTD_createCCtx()))
		out_of_memory();
	vec_reserve(&frame->compressed, room);
	frame->compressed.count = ZSTD_compressCCtx(frame->zstd, frame->compressed.items, room,
	                                            frame->plain.items, frame->plain.count, LEVEL);
	if (ZSTD_isError(frame->compressed.count))
		out_of_memory();
	frame->plain.count = 0;
}

/* Hands the current frame to the pool, and writes the oldest one to make room for the next. */
static bool move_to_next_frame(struct pipe_copy *copy, struct error *error)
{
	struct copied_frame *frame = &copy->frames[copy->current];

	frame->task.run = compress_frame;
	if (frame->plain.count)
		pool_submit_long(copy->pool, &frame->task);
	copy->current = (copy->current + 1) % copy->frame_count;
	frame = &copy->frames[copy->current];
	pool_join(copy->pool, &frame->task);
	struct bytes compressed = text_bytes(&frame->compressed);

	frame->compressed.count = 0;
	return !compressed.size || spool_append(&copy->spool, compressed, error);
}

bool pipe_copy_add(struct pipe_copy *copy, struct bytes bytes, struct error *error)
{
	while (bytes.size) {
		struct text *plain = &copy->frames[copy->current].plain;
		struct bytes part = bytes_slice(bytes, 0, FRAME_BYTES - plain->count);

		text_add_bytes(plain, part);
		bytes = bytes_from(bytes, part.size);
		if (plain->count == FRAME_BYTES && !move_to_next_frame(copy, error))
			return false;
	}
	return true;
}

bool pipe_copy_finish(struct pipe_copy *copy, struct blob *blob, struct error *error)
{
	for (size_t i = 0; i < copy->frame_count; i++)
		if (!move_to_next_frame(copy, error))
			return false;
	return spool_finish(&copy->spool, blob, error);
}
