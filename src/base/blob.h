/* A file's contents as read-only memory. Whatever cannot be mapped goes through a spool first. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/progress.h"

/* All zeros is an empty blob. */
struct blob {
	struct bytes bytes;
	bool mapped;
};

/* What may be spent on temporary copies. */
struct spool_options {
	u64 limit;
	struct progress *progress;
	_Atomic bool *has_failed; /* set when a copy cannot be made; may be null */
	const char *limit_name;   /* what the user knows `limit` as; may be null */
};

/* Opens without blocking, and refuses all but regular files: paths may come from a capture. */
int open_regular(const char *path, struct stat *status, struct error *error);

bool blob_map(int fd, u64 size, struct blob *blob, struct error *error);
/* A regular file, also one under /proc or /sys, which has no size and cannot be mapped. */
bool blob_open(const char *path, struct blob *blob, struct error *error);
/* The same for a file that is read once and released: a small one is copied, which is faster. */
bool blob_open_briefly(const char *path, struct blob *blob, struct error *error);
void blob_release(struct blob *blob);

/* For a file that is read from end to end. What is not cached yet then comes in huge pages. */
void blob_prefer_huge_pages(const struct blob *blob);
/* Faults the pages in, so that prefetching works. MADV_POPULATE_READ is three times slower. */
void blob_touch(struct bytes part);
/* Takes consumed pages of a mapped blob out of the resident set. They stay readable. */
void blob_give_back(const struct blob *blob, struct bytes part);
