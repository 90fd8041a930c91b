/* Hashes that tell whether something has changed since another run, perhaps on another machine. */
#pragma once

#include <sys/stat.h>

#include "base/types.h"

/* Each continues `fingerprint`, which starts as 0. */
u64 fingerprint_bytes(u64 fingerprint, struct bytes bytes);
/* Null counts as empty. */
u64 fingerprint_string(u64 fingerprint, const char *string);
u64 fingerprint_number(u64 fingerprint, u64 number);

/* Changes when the file is written or replaced, even if its size and mtime are kept. */
u64 fingerprint_status(const struct stat *status);
/* Of the regular file at the path and whether we may read it; 0 if there is none. */
u64 fingerprint_file(const char *path);
