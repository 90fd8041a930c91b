/* Tells whether a mapped file was rewritten after it was opened. */
#pragma once

#include <sys/stat.h>

#include "base/types.h"

struct file_version {
	struct stat status;
	u64 hash_of_ends; /* of its first and last bytes */
};

struct file_version file_version_of(int fd, const struct stat *status);
/*
 * A file that was only appended to, as by a recorder that still runs, is not rewritten. The change
 * time is no evidence: chmod, a new link and a rename all set it.
 */
bool file_was_rewritten(int fd, const struct file_version *version);
