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
	bool gathers_runs;
	bool stays_in_head; /* of a feed, which is then left as it is */
};

struct stream;

struct stream *stream_create(const struct capture *capture, size_t number, struct chunks *chunks,
                             struct stream_options options);
void stream_destroy(struct stream *stream);

bool stream_next(struct stream *stream, struct record *record);
/* Holds the last record. Become a holder to keep that record past the next call. */
struct chunk *stream_chunk(const struct stream *stream);
/* About how much of the file is behind it. */
u64 stream_position(const struct stream *stream);
/* Once it has ended. */
void stream_describe_damage(const struct stream *stream, struct notes *damage);
