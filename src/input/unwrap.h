/*
 * Takes off gzip, xz, zstd or bzip2. This calls the four libraries directly because libarchive
 * discards its last buffer when a stream is cut, and with it complete samples.
 */
#pragma once

#include "input/blob.h"
#include "input/kind.h"

enum wrapping_state {
	WRAPPING_WHOLE,
	WRAPPING_CUT,
	WRAPPING_CORRUPT,
};

/* `room` has KIND_HEAD_BYTES bytes. */
struct bytes wrapped_head(struct bytes wrapped, u8 *room);
/* The kind of what lies inside, at the cost of decoding only its start. */
enum kind wrapped_kind(struct bytes wrapped);

/* A damaged stream yields what precedes the damage; `state` tells. */
bool unwrap(struct bytes wrapped, const struct spool_options *options, struct blob *plain,
            enum wrapping_state *state, struct error *error);
