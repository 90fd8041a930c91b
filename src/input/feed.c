#include "input/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/spool.h"
#include "input/parallel_decoder.h"
#include "input/pipe_copy.h"

#define STEP_BYTES (256 * KIB)
#define GIVEN_BACK_AT_ONCE (2 * MIB)

struct feed {
	struct pool *pool;
	struct blob head;
	u64 position; /* how much has been read after the head */
	bool has_ended, has_failed;
	struct error error;

	/* It reads from the decoder if it has one, and else from the pipe. */
	struct parallel_decoder *decoder;
	struct bytes wrapped;
	const struct blob *wrapped_blob;
	size_t given_back;

	int pipe;               /* -1 for a compressed file */
	struct pipe_copy *copy; /* of what follows the head; null if none is kept */
	struct blob finished_copy;
};

ssize_t read_fully(int fd, u8 *buffer, size_t capacity)
{
	size_t filled = 0;

	while (filled < capacity) {
		ssize_t size = read(fd, buffer + filled, capacity - filled);

		if (size == 0)
			break;
		if (size < 0 && errno != EINTR)
			return -1;
		filled += (size_t)MAX(size, 0);
	}
	return (ssize_t)filled;
}

static void fail_with_errno(struct feed *feed)
{
	error_set(&feed->error, "%s", strerror(errno));
	feed->has_failed = true;
}

static size_t read_pipe(struct feed *feed, u8 *buffer, size_t capacity)
{
	ssize_t size = read_fully(feed->pipe, buffer, capacity);

	if (size < 0) {
		fail_with_errno(feed);
		return 0;
	}
	if (feed->copy &&
	    !pipe_copy_add(feed->copy, (struct bytes){buffer, (size_t)size}, &feed->error))
		feed->has_failed = true;
	return (size_t)size;
}

static size_t read_decoder(struct feed *feed, u8 *buffer, size_t capacity)
{
	size_t size = parallel_decoder_read(feed->decoder, buffer, capacity);
	size_t consumed = parallel_decoder_position(feed->decoder);

	if (consumed - feed->given_back >= GIVEN_BACK_AT_ONCE) {
		blob_give_back(feed->wrapped_blob, bytes_slice(feed->wrapped, feed->given_back,
		                                               consumed - feed->given_back));
		feed->given_back = consumed;
	}
	/* What a pipe gave is not to be refused for how well we compressed it. */
	if (feed->pipe < 0 && !check_unwrapped_size(consumed, feed->position + size, &feed->error))
		feed->has_failed = true;
	return size;
}

size_t feed_read(struct feed *feed, u8 *buffer, size_t capacity)
{
	if (feed->has_ended || feed->has_failed)
		return 0;
	size_t size = feed->decoder ? read_decoder(feed, buffer, capacity)
	                            : read_pipe(feed, buffer, capacity);

	feed->position += size;
	feed->has_ended = size < capacity;
	return size;
}

static void skip(struct feed *feed, u64 size)
{
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, STEP_BYTES, 1);

	while (size && !feed->has_ended && !feed->has_failed)
		size -= feed_read(feed, buffer, (size_t)MIN(size, STEP_BYTES));
}

static void read_head(struct feed *feed, struct bytes start)
{
	u8 *head = alloc_resize(NULL, FEED_HEAD_BYTES, 1);

	if (start.size)
		memcpy(head, start.data, start.size);
	size_t size = start.size + feed_read(feed, head + start.size, FEED_HEAD_BYTES - start.size);

	feed->head = (struct blob){{head, size}, false};
	feed->position = 0;
}

static void start_decoder(struct feed *feed)
{
	parallel_decoder_destroy(feed->decoder);
	feed->decoder = parallel_decoder_create(feed->wrapped, feed->pool);
	feed->given_back = 0;
	feed->has_ended = false;
	feed->position = 0;
}

struct feed *feed_from_wrapped(struct bytes wrapped, const struct blob *blob, struct pool *pool)
{
	struct feed *feed = NEW(struct feed);

	*feed = (struct feed){pool, .wrapped = wrapped, .wrapped_blob = blob, .pipe = -1};
	start_decoder(feed);
	read_head(feed, (struct bytes){0});
	return feed;
}

struct feed *feed_from_pipe(int fd, struct bytes start, const struct spool_options *options,
                            struct pool *pool)
{
	struct feed *feed = NEW(struct feed);

	*feed = (struct feed){pool, .pipe = fcntl(fd, F_DUPFD_CLOEXEC, 0)};
	if (feed->pipe < 0)
		fail_with_errno(feed);
	read_head(feed, start);
	feed->copy = pipe_copy_create(options, pool);
	return feed;
}

void feed_destroy(struct feed *feed)
{
	if (!feed)
		return;
	parallel_decoder_destroy(feed->decoder);
	pipe_copy_destroy(feed->copy);
	blob_release(&feed->finished_copy);
	blob_release(&feed->head);
	if (feed->pipe >= 0)
		close(feed->pipe);
	free(feed);
}

struct blob feed_destroy_but_head(struct feed *feed)
{
	struct blob head = feed->head;

	feed->head = (struct blob){0};
	feed_destroy(feed);
	return head;
}

const struct blob *feed_head(const struct feed *feed)
{
	return &feed->head;
}

static void replace_pipe_by_copy(struct feed *feed)
{
	skip(feed, UINT64_MAX);
	if (!feed->has_failed && !pipe_copy_finish(feed->copy, &feed->finished_copy, &feed->error))
		feed->has_failed = true;
	pipe_copy_destroy(feed->copy);
	feed->copy = NULL;
	feed->wrapped = feed->finished_copy.bytes;
	feed->wrapped_blob = &feed->finished_copy;
}

void feed_rewind(struct feed *feed)
{
	if (!feed->position)
		return;
	if (feed->copy)
		replace_pipe_by_copy(feed);
	if (feed->has_failed)
		return;
	start_decoder(feed);
	if (feed->pipe < 0)
		skip(feed, feed->head.bytes.size);
	feed->position = 0;
}

void feed_forgo_rewinding(struct feed *feed)
{
	pipe_copy_destroy(feed->copy);
	feed->copy = NULL;
}

bool feed_finish(struct feed *feed, enum wrapping_state *state, struct error *error)
{
	skip(feed, UINT64_MAX);
	*state = feed->decoder ? parallel_decoder_state(feed->decoder) : WRAPPING_WHOLE;
	if (feed->has_failed)
		*error = feed->error;
	return !feed->has_failed;
}

bool feed_unpack(struct feed *feed, const struct spool_options *options, struct blob *plain,
                 struct error *error)
{
	SCOPED(spool) struct spool spool = spool_start(options);
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, STEP_BYTES, 1);

	feed_rewind(feed);
	feed_forgo_rewinding(feed);
	for (struct bytes part = feed->head.bytes; part.size;
	     part = (struct bytes){buffer, feed_read(feed, buffer, STEP_BYTES)})
		if (!spool_append(&spool, part, error))
			return false;
	return spool_finish(&spool, plain, error);
}
