/*
 * What an input's outputs were made from, and what they were when they were written. There is one
 * file for each input, whatever the shards. It holds only for outputs that are still as it
 * describes them, so it stays true whatever is run or killed afterwards.
 */
#pragma once

#include <zstd.h>

#include "batch/batch.h"
#include "symbols/lookups.h"

/* Where the records lie. The zstd contexts are kept, since making one costs more than a record. */
struct record_store {
	const char *out_dir;
	ZSTD_CCtx *compressor;
	ZSTD_DCtx *decompressor;
};

struct record_store record_store_start(const char *out_dir);
void record_store_release(struct record_store *store);

struct batch_record {
	json_t *facts;       /* null if there is no record */
	struct text lookups; /* of the search for symbols, each followed by a NUL */
};

/* Remembers what lookups find now, since most inputs share most of theirs. */
struct lookup_cache {
	struct symbol_store *store;
	struct interner lookups;
	u64_vec fingerprints;
};

void lookup_cache_release(struct lookup_cache *cache);

/* Each needs batch_record_release(). A record that is missing or damaged loads as none. */
struct batch_record batch_record_load(struct record_store *store, const char *stem);
/* `stamp` stands for all but the symbols. It is 0 if the result is not to be used again. */
struct batch_record batch_record_start(u64 stamp, const struct lookup_log *log, json_t *entry);
void batch_record_release(struct batch_record *record);

/* Describes the output that was just written. */
void batch_record_add_output(struct batch_record *record, const struct batch_format *format,
                             const char *path);
/* Takes over the other formats of an earlier record, if they were made from the same. */
void batch_record_inherit(struct batch_record *record, const struct batch_record *earlier);
/* If this fails, the input is merely converted again. */
void batch_record_save(const struct batch_record *record, struct record_store *store,
                       const char *stem);
void batch_record_delete(struct record_store *store, const char *stem);

/* Whether a conversion would now start from the same input, options, program and symbols. */
bool batch_record_is_current(const struct batch_record *record, u64 stamp,
                             struct lookup_cache *cache);
/* Whether the file is the output that the record describes. */
bool batch_record_describes(const struct batch_record *record, const struct batch_format *format,
                            const char *path);
/* For the manifest. Both are borrowed. */
json_t *batch_record_entry(const struct batch_record *record);
json_t *batch_record_checksum(const struct batch_record *record, const struct batch_format *format);

/* Whether the file's contents have this checksum from a record. */
bool has_checksum(const char *path, const json_t *checksum);
