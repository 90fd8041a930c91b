/* A compressed copy of what came through a pipe, in case that has to be read again. */
#pragma once

#include "base/blob.h"
#include "base/pool.h"

struct pipe_copy;

struct pipe_copy *pipe_copy_create(const struct spool_options *options, struct pool *pool);
void pipe_copy_destroy(struct pipe_copy *copy);
/* Any one thread at a time may call it. */
bool pipe_copy_add(struct pipe_copy *copy, struct bytes bytes, struct error *error);
/* The blob is a series of zstd frames, and outlives the copy. */
bool pipe_copy_finish(struct pipe_copy *copy, struct blob *blob, struct error *error);
