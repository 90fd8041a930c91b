/* A temporary file with no name, so that nothing is left behind however the process ends. */
#pragma once

#include "base/blob.h"

struct spool {
	const struct spool_options *options;
	int fd; /* -1 until the first write */
	u64 size;
};

static inline struct spool spool_start(const struct spool_options *options)
{
	return (struct spool){options, -1, 0};
}

bool spool_append(struct spool *spool, struct bytes bytes, struct error *error);
/* The blob outlives the spool. */
bool spool_finish(struct spool *spool, struct blob *blob, struct error *error);
void spool_release(struct spool *spool);
