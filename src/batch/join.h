/* Joins the manifests of a batch's shards, and checks that together they make one whole run. */
#pragma once

#include "batch/batch.h"
#include "batch/manifest.h"

/* What becomes of an input that has changed since its shard converted it. */
enum changed_inputs {
	CHANGED_INPUTS_FAIL,      /* it is reported, and its entry has failed */
	CHANGED_INPUTS_STOP_JOIN, /* its shard may be about to run again */
};

/* The first shard that has not finished, or 0. */
u64 find_unfinished_shard(const char *out_dir, u64 shards);

/*
 * Fills an empty manifest from shards that have finished. Fails if they are not of one run. An
 * input that some shard saw and none took is reported, and gets an entry that has failed.
 */
bool join_shards(const struct batch *batch, u64 shards, enum changed_inputs changed,
                 struct manifest *joined);
