/*
 * The records of one file of a capture in file order, with those of `perf record -z` unpacked. The
 * pool finds them a few segments ahead of the caller.
 */
#pragma once

#include "base/pool.h"
#include "perfdata/chunks.h"
#include "perfdata/record.h"

struct stream_options {
	struct pool *pool; /* may be null */
	bool by_time, gathers_runs;
	bool stays_in_head; /* of a feed, which is then left as it is */
};

struct stream;

struct stream *stream_create(const struct capture *capture, size_t number, struct chunks *chunks,
                             struct stream_options options);
void stream_destroy(struct stream *stream);

/* Null at the end. */
const struct stretch *stream_next(struct stream *stream);
/* That of the last stretch. Become a holder to keep its records past the next call. */
struct chunk *stream_chunk(const struct stream *stream);
/* About how much of the file is behind it. */
u64 stream_position(const struct stream *stream);
/* Once it has ended. */
void stream_describe_damage(const struct stream *stream, struct notes *damage);
