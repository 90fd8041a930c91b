/* Bounds on untrusted input. LIMITS in coldflame(1) states them for users. */
#pragma once

#include "base/types.h"

#define LIMIT_STACK_DEPTH 16384
#define LIMIT_NAME_BYTES (64 * KIB)
#define LIMIT_EVENTS 16384
#define LIMIT_STREAMS 16384
#define LIMIT_ARCHIVE_NESTING 3
#define LIMIT_DIRECTORY_DEPTH 64
#define LIMIT_DEFAULT_SPOOL (256 * GIB)
#define LIMIT_CFP_BLOCK_BYTES (64 * MIB)
#define LIMIT_CFP_DECODED_BYTES (256 * MIB)
/* Decompressed data may be this many times its source, after a free allowance. */
#define LIMIT_EXPANSION 5000
#define LIMIT_EXPANSION_ALLOWANCE (256 * MIB)

static inline bool expands_too_much(u64 compressed, u64 expanded)
{
	return expanded > LIMIT_EXPANSION_ALLOWANCE &&
	       (expanded - LIMIT_EXPANSION_ALLOWANCE) / LIMIT_EXPANSION > compressed;
}
