/* The options that only a batch has. */
#pragma once

#include "base/types.h"

struct batch_options {
	const char *out_dir, *files_from, *merge;
	u64 shard, shards; /* the first is 1 */
	u64 memory;        /* 0 for half of the machine's */
	double timeout;
	bool force, join;
};
