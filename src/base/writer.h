/* Buffered output. Formats append to `text` and call writer_drain() now and then. */
#pragma once

#include "base/text.h"

struct writer {
	struct text text;
	int fd;      /* -1 to keep everything in `text` */
	int failure; /* errno of the first write that failed */
};

/* False once a write has failed, after which there is no point in going on. */
bool writer_flush(struct writer *writer);

static inline bool writer_drain(struct writer *writer)
{
	return writer->text.count < 128 * KIB ? !writer->failure : writer_flush(writer);
}

/* Retries short and interrupted writes; errno tells a failure. */
bool write_fully(int fd, struct bytes bytes);
