/*
 * Keeps two batches out of one folder, and lets the shards of one batch in. These are POSIX record
 * locks, which work over NFS and end with their process, however it ends.
 */
#pragma once

#include "batch/batch.h"

struct batch_lock {
	int fd; /* -1 if there is no lock */
};

/* Warns if the file system has no locks. Needs batch_lock_release() even if it fails. */
bool batch_lock_open(struct batch_lock *lock, const struct batch *batch);
void batch_lock_release(struct batch_lock *lock);

/* Waits for, and gives up, the sole right to read and change the folder's manifests. */
void batch_lock_manifests(const struct batch_lock *lock);
void batch_unlock_manifests(const struct batch_lock *lock);

/*
 * Claims this shard until the lock is released; the manifests must be locked. Fails if it is
 * running already, or if any shard with another `fingerprint` is.
 */
bool batch_lock_shard(const struct batch_lock *lock, const struct batch *batch, u64 fingerprint);
