/* Joins the manifests of a batch's shards, and checks that together they make one whole run. */
#pragma once

#include "batch/manifest.h"
#include "cli/session.h"

/* The first that has not, or 0. */
u64 find_unfinished_shard(const char *out_dir, u64 shards);

/*
 * Fills an empty manifest from shards that have finished. Fails if they are not of one run. An
 * input that some shard saw and none took is reported, and gets an entry that has failed.
 */
bool join_shards(struct session *session, u64 shards, struct manifest *joined);
