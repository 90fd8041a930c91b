/* The files of a `perf record --threads` directory: the header `data`, and the streams data.N. */
#pragma once

#include "base/error.h"

struct stream_file {
	u32 number;
	const char *path;
	size_t place; /* among the files of the folder or the archive */
};

typedef VEC(struct stream_file) stream_vec;

/* Both names may have the suffix of a compression. */
bool is_directory_header(const char *path);
/* N for the name "data.N", else NO_ID. */
u32 stream_number(const char *name);

/* Sorts by number, keeps one file for each, and notes the numbers that are left out. */
void streams_arrange(stream_vec *streams, struct notes *damage);
