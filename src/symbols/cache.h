/* perf's build-id cache: PATH/ID/elf, and a link to that folder at .build-id/XX/REST. */
#pragma once

#include "base/blob.h"
#include "base/build_id.h"

#define CACHE_NO_ID_PREFIX "no-id-"

/* Relative to the cache. */
struct cache_entry {
	char *folder, *link, *link_target;
};

/* A file with no build id gets a folder that cannot be taken for one. No path leads out of the
 * cache. */
struct cache_entry cache_entry_for(struct bytes path, const struct build_id *id, bool is_real_id);
void cache_entry_release(struct cache_entry *entry);

/* Several processes may add to one cache at once. `added` gets the path of the stored file. */
bool cache_add(const char *cache, const char *path, const struct spool_options *spooling,
               char **added, struct error *error);
