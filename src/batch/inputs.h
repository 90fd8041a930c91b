/* The inputs of a batch: which they are, which shard has each, and where their results go. */
#pragma once

#include "batch/search.h"

struct batch_input {
	const char *path;
	const char *stem; /* of its outputs, under the output directory */
};

struct batch_inputs {
	struct found_files found; /* for all shards */
	struct interner stems;
	struct text all_paths;         /* of all shards, sorted, each followed by a NUL */
	VEC(struct batch_input) items; /* of this shard, by path */
};

/* Needs batch_inputs_release() even if it fails. */
bool batch_inputs_find(struct batch_inputs *inputs, const struct batch *batch);
void batch_inputs_release(struct batch_inputs *inputs);

/* From 1 to `shards`. It depends on nothing but the path. */
u64 shard_of(const char *path, u64 shards);
/* Of the input's files. 0 for a pipe or the like, which may give something else each time. */
u64 fingerprint_input(const char *path);
/* Of the size and both ends of each file, so that it holds for a copy on another machine. */
u64 fingerprint_contents(const char *path);
