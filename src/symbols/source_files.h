/* The source files that debug information names, line by line. */
#pragma once

#include "base/blob.h"
#include "base/intern.h"
#include "symbols/binding.h"
#include "symbols/store.h"

/* A binary's builder chose the paths in it, so they are followed only as far as it is trusted. */
struct source_access {
	const char *root; /* under which recorded paths are tried: "" for this machine, or null */
	bool only_source_code; /* judged by the suffix of a file's name */
};

struct source_access source_access_for(const struct symbol_options *options,
                                       const struct capture *capture,
                                       const struct binding *binding);

struct source_file {
	char *location; /* null unless it was found */
	struct blob blob;
	VEC(struct bytes) lines;
	struct bytes unread;
};

/* All zeros but for the first two members is an empty set. */
struct source_files {
	const string_vec *folders; /* where sources that have moved may be */
	struct source_access access;
	struct interner paths;
	VEC(struct source_file) files;
	size_t found_count;
};

/* Empty if the file or the line is not to be had. Lines count from 1. */
struct bytes source_files_line(struct source_files *sources, const char *path, u32 line);
void source_files_release(struct source_files *sources);
