/* What a batch records about its inputs, for the next run and for people. */
#pragma once

#include "formats/json.h"
#include "profile/profile.h"

#define MANIFEST_VERSION 1

/* Entries are kept as compact JSON, by their input's path: a batch may have a million. */
struct manifest {
	struct interner paths;
	VEC(char *) entries;
};

/* Null if there is none; else to be released with json_decref(). */
json_t *manifest_find(const struct manifest *manifest, const char *path);
/* Replaces any entry with its path. What is no entry is ignored. */
void manifest_put(struct manifest *manifest, const json_t *entry);
void manifest_release(struct manifest *manifest);

/* Adds the entries of a manifest, or of a journal, whose last line may be cut. */
bool manifest_read(struct manifest *manifest, struct bytes text, struct error *error);

/* `profile` is null for an input that failed. */
json_t *manifest_entry(const char *path, const struct profile *profile, const char *message);
/* Empty if there is none. */
const char *entry_string(const json_t *entry, const char *key);
bool entry_has_failed(const json_t *entry);

void write_manifest(const struct manifest *manifest, struct writer *writer);
void write_index(const struct manifest *manifest, struct writer *writer);
