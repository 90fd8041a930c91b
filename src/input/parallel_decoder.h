/*
 * A decoder for files of many streams, as pzstd, pbzip2 and bgzip write them. The pool decodes the
 * next few while one is read. They are found by their magic, and one counts only if the stream
 * before it does end there.
 */
#pragma once

#include "base/pool.h"
#include "input/unwrap.h"

struct parallel_decoder;

struct parallel_decoder *parallel_decoder_create(struct bytes wrapped, struct pool *pool);
void parallel_decoder_destroy(struct parallel_decoder *decoder);
/* Fills the buffer unless the data ends first. Any one thread at a time may call it. */
size_t parallel_decoder_read(struct parallel_decoder *decoder, u8 *buffer, size_t capacity);
/* How many of the wrapped bytes are behind it. */
size_t parallel_decoder_position(const struct parallel_decoder *decoder);
/* Once the data has ended. */
enum wrapping_state parallel_decoder_state(const struct parallel_decoder *decoder);
