/* What a batch records about its inputs, for the join of its shards and for people. */
#pragma once

#include "base/intern.h"
#include "base/writer.h"
#include "batch/index_row.h"

#define MANIFEST_VERSION 2

/* What tells whether shards belong together. All zeros if it is not known. */
struct manifest_run {
	u64 options, inputs; /* fingerprints */
	i64 started;         /* microseconds since 1970 */
};

/* Kept as compact JSON: a batch may have a million. */
struct stored_entry {
	char *text;
	/* Of an input. Made while the entry is at hand, since parsing is slow. */
	struct index_row index_row;
	bool has_failed;
};

typedef VEC(struct stored_entry) stored_entry_vec;

struct manifest {
	struct manifest_run run;
	struct interner paths, passed_paths;
	stored_entry_vec entries, passed_over; /* in the order of their paths' ids */
};

/* The number of the input's entry, or NO_ID. */
u32 manifest_find(const struct manifest *manifest, const char *path);
/* Replaces any entry with its path. False if it is no entry, and so is ignored. */
bool manifest_put(struct manifest *manifest, const json_t *entry);
/* Lists a file that is not among the inputs. */
void manifest_pass_over(struct manifest *manifest, const char *path, const char *reason);
size_t manifest_failures(const struct manifest *manifest);
void manifest_release(struct manifest *manifest);

/* Also if it is damaged, or of a later version. */
bool is_manifest(struct bytes text);
/* 0 if the text is no manifest. */
json_int_t manifest_version(struct bytes text);
bool manifest_version_is_known(json_int_t version, struct error *error);
/* Adds the entries of a manifest, and takes its run. */
bool manifest_read(struct manifest *manifest, struct bytes text, struct error *error);
void write_manifest(const struct manifest *manifest, struct writer *writer);

/* The numbers of the paths, sorted by path. To be freed. */
u32 *sorted_paths(const struct interner *paths);
