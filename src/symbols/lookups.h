/*
 * A log of where the search for a capture's symbols looked and what it found there, nothing
 * included. While each lookup finds the same, the search has the same result. Any thread may call.
 */
#pragma once

#include <pthread.h>

#include "base/intern.h"

/* A lookup is written as this letter and then its subject. Batch records keep them so. */
enum lookup_kind {
	LOOKUP_FILE = 'f',          /* a path */
	LOOKUP_FILE_OR_LINK = 'l',  /* a path, and where it leads if it is a link */
	LOOKUP_SUPPLIED_ID = 'i',   /* a build id, among the files that the options supply */
	LOOKUP_SUPPLIED_NAME = 'n', /* a base name, likewise */
	LOOKUP_KERNEL_FILES = 'k',  /* all supplied kallsyms and kernel modules; no subject */
	LOOKUP_WITHOUT_ID = 'w',    /* all supplied ELF files with no build id; likewise */
	LOOKUP_DEBUG_FILE = 'd',    /* a build id, on the debuginfod servers */
	LOOKUP_EXECUTABLE = 'e',    /* likewise */
	LOOKUP_HOST = 'h',          /* a host name: is it this machine's? */
	LOOKUP_RELEASE = 'r',       /* a kernel release: is it the running one? */
};

struct lookup_log {
	pthread_mutex_t lock;
	struct interner lookups;
	u64 fingerprint; /* the sum of lookup_fingerprint() over them, so their order is free */
};

static inline struct lookup_log lookup_log_start(void)
{
	return (struct lookup_log){.lock = PTHREAD_MUTEX_INITIALIZER};
}

/* `found` is a fingerprint, or 0 for nothing. Only the first answer to a lookup counts. */
void lookup_log_add(struct lookup_log *log, enum lookup_kind kind, struct bytes subject, u64 found);
void lookup_log_release(struct lookup_log *log);

u64 lookup_fingerprint(struct bytes lookup, u64 found);
