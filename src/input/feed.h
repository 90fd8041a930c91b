/*
 * The plain bytes of a compressed file or a pipe, as they are decoded or arrive. The first ones,
 * its head, stay in memory. The others are given once, in order, until the feed is rewound.
 */
#pragma once

#include "base/pool.h"
#include "input/unwrap.h"

#define FEED_HEAD_BYTES SHRUNK_FOR_FUZZING(4 * MIB)

struct feed;

/* `blob` holds the bytes, and must outlive the feed. */
struct feed *feed_from_wrapped(struct bytes wrapped, const struct blob *blob, struct pool *pool);
/* `start` is what has been read from the pipe already. The descriptor stays the caller's. */
struct feed *feed_from_pipe(int fd, struct bytes start, const struct spool_options *options,
                            struct pool *pool);
void feed_destroy(struct feed *feed);
/* The caller is to release the head. */
struct blob feed_destroy_but_head(struct feed *feed);

/* Shorter than FEED_HEAD_BYTES only if that is all. */
const struct blob *feed_head(const struct feed *feed);
/* What follows the head. Fills the buffer unless the data ends or fails first. One thread at a
 * time. */
size_t feed_read(struct feed *feed, u8 *buffer, size_t capacity);
/* Back to the end of the head. A pipe that was read further is first copied to its end. */
void feed_rewind(struct feed *feed);
/* Saves keeping a copy of a pipe. */
void feed_forgo_rewinding(struct feed *feed);
/* Reads what is left. False if reading has failed, now or before; damage only sets `state`. */
bool feed_finish(struct feed *feed, enum wrapping_state *state, struct error *error);
/* All of it, the head included, through a spool. It cannot be rewound afterwards. */
bool feed_unpack(struct feed *feed, const struct spool_options *options, struct blob *plain,
                 struct error *error);

/* Fills the buffer unless the file ends first. Returns the size, or -1 and sets errno. */
ssize_t read_fully(int fd, u8 *buffer, size_t capacity);
