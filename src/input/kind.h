/* Tells kinds of file apart by their first bytes, never by name. */
#pragma once

#include "base/types.h"

/* So many bytes are enough for kind_of(). */
#define KIND_HEAD_BYTES 4096

/* The start of a skippable zstd frame, which the version of the format completes. */
#define CFP_MAGIC "\x5c\x2a\x4d\x18\x10\0\0\0coldflame\0\0\0"

enum kind {
	KIND_UNKNOWN,
	KIND_EMPTY,
	KIND_CAPTURE,
	KIND_ARCHIVE,
	KIND_ELF,
	KIND_JITDUMP,
	KIND_KALLSYMS,
	KIND_PERF_MAP,
	KIND_TEXT,
	KIND_PPROF,
	KIND_CFP,
	KIND_GZIP,
	KIND_XZ,
	KIND_ZSTD,
	KIND_BZIP2,
};

enum kind kind_of(struct bytes head);
/* The first offset at which a file of this kind may start, or the size if there is none. */
size_t find_magic(enum kind kind, struct bytes bytes);

static inline bool kind_is_compressed(enum kind kind)
{
	return kind >= KIND_GZIP;
}

/* The name without .gz, .xz, .zst or .bz2. */
struct bytes without_compression_suffix(struct bytes name);
