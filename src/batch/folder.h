/* The files in which a batch keeps account of a run, in its output directory. */
#pragma once

#include "batch/batch.h"
#include "batch/manifest.h"

/* The paths are to be freed. */
char *joined_manifest_path(const char *out_dir);
char *index_path(const char *out_dir);
char *shard_manifest_path(const char *out_dir, u64 shard, u64 shards);
/* It exists from the start of a shard until its end. */
char *journal_path(const char *out_dir, u64 shard, u64 shards);
/* All the inputs that a shard saw. Shards that saw the same share it. */
char *input_list_path(const char *out_dir, u64 fingerprint);

bool load_manifest(const struct batch *batch, const char *path, struct manifest *manifest);
/* Of the manifest at the path; 0 if there is none, or the file is something else. */
json_int_t manifest_version_at(const char *path);

/* Into how many shards the latest run was split. 1 if there is no sign of any. */
u64 latest_split(const char *out_dir);
/* Deletes the manifests and journals of all splits but this one. */
void delete_other_splits(const struct batch *batch, u64 shards);
/* Deletes manifest.json and index.html, if a batch wrote them. */
void delete_joined_manifest(const struct batch *batch);
/* Deletes the lists of inputs whose fingerprints are not among these. */
void delete_other_input_lists(const char *out_dir, const struct numbering *kept);
