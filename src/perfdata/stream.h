/* The records of one file of a capture in file order, with those of `perf record -z` unpacked. */
#pragma once

#include "perfdata/chunks.h"
#include "perfdata/record.h"

struct stream;

struct stream *stream_create(const struct capture *capture, size_t number, struct chunks *chunks);
void stream_destroy(struct stream *stream);

bool stream_next(struct stream *stream, struct record *record);
/* For a sample that stream_next() has just returned. stream_next() then skips its tail. */
void stream_gather_run(struct stream *stream, struct record *sample);
/* Holds the last record. Become a holder to keep that record past the next call. */
struct chunk *stream_chunk(const struct stream *stream);
/* How much of the file is behind it. */
u64 stream_position(const struct stream *stream);
/* Once it has ended. */
void stream_describe_damage(const struct stream *stream, struct notes *damage);
