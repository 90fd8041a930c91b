/* Logs what a store's searches looked at, and looks again: a batch skips what would be the same. */
#pragma once

#include "symbols/store.h"

/* The fingerprint of the file, which is logged. 0 unless the path is a regular file. */
u64 symbol_store_find_file(struct symbol_store *store, const char *path);
/* Logs the lookups from now on; null ends that. No search may be running. */
void symbol_store_log_to(struct symbol_store *store, struct lookup_log *log);
/* Logs a lookup that was made without the store. Not for those of debuginfod. */
void symbol_store_log(struct symbol_store *store, enum lookup_kind kind, const char *subject);
/* The same for what is, or is not, at a path. */
void symbol_store_depend(struct symbol_store *store, const char *path);
/* What a logged lookup would find now. It may ask debuginfod's servers. */
u64 symbol_store_repeat(struct symbol_store *store, const char *lookup);
/* Of what bears on every search but is in neither the command line nor the log. */
u64 symbol_store_fingerprint(const struct symbol_store *store);
