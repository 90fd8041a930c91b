/* Tells whether a mapped file was rewritten after it was opened. */
#pragma once

#include <sys/stat.h>

#include "base/types.h"

struct watched_file {
	int fd;     /* -1 if it is opened again by its path */
	char *path; /* else null */
	struct stat status;
	u64 hash_of_ends; /* of its first and last bytes */
};

/* With a `path` it keeps no descriptor, since a capture can have more streams than there are. */
struct watched_file watch_file(int fd, const struct stat *status, const char *path);
void watched_file_release(struct watched_file *file);

/*
 * A file that was only appended to, as by a recorder that still runs, is not rewritten. The change
 * time is no evidence: chmod, a new link and a rename all set it.
 */
bool watched_file_was_rewritten(const struct watched_file *file);
