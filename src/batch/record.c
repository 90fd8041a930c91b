#include "batch/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/new_file.h"
#include "base/writer.h"
#include "batch/manifest.h"
#include "batch/search.h"
#include "symbols/fingerprint.h"
#include "symbols/store.h"
#include "symbols/store_log.h"

/* A record is one line of JSON, and then its lookups in a zstd frame: they repeat much. */
#define RECORD_VERSION 1
/* Negative levels use no Huffman table, which costs more than all the rest of so short a text. */
#define COMPRESSION_LEVEL (-1)
#define MOST_LOOKUP_BYTES (256 * MIB)
#define MOST_CACHED_LOOKUPS 500000

struct record_store record_store_start(const char *out_dir)
{
	struct record_store store = {out_dir, ZSTD_createCCtx(), ZSTD_createDCtx()};

	if (!store.compressor || !store.decompressor)
		out_of_memory();
	return store;
}

void record_store_release(struct record_store *store)
{
	ZSTD_freeCCtx(store->compressor);
	ZSTD_freeDCtx(store->decompressor);
}

static char *record_path(const struct record_store *store, const char *stem)
{
	u64 hash = fingerprint_string(0, stem);

	return string_format("%s/" BATCH_STATE_FOLDER "/records/%x/%016" PRIx64, store->out_dir,
	                     (unsigned)(hash & 15), hash);
}

static bool decompress_lookups(struct record_store *store, struct bytes frame, struct text *lookups)
{
	unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);

	if (size > MOST_LOOKUP_BYTES)
		return false;
	vec_reserve(lookups, (size_t)size + 1);
	if (ZSTD_decompressDCtx(store->decompressor, lookups->items, (size_t)size, frame.data,
	                        frame.size) != size)
		return false;
	lookups->count = (size_t)size;
	return !size || !vec_last(lookups);
}

struct batch_record batch_record_load(struct record_store *store, const char *stem)
{
	SCOPED(memory) char *path = record_path(store, stem);
	SCOPED(blob) struct blob blob;
	struct batch_record record = {0};
	struct error ignored;

	if (!blob_open_briefly(path, &blob, &ignored) || !blob.bytes.size)
		return record;
	struct bytes rest = blob.bytes, line = take_until(&rest, '\n');

	record.facts = json_loadb((const char *)line.data, line.size, 0, NULL);
	if (json_integer_value(json_object_get(record.facts, "version")) != RECORD_VERSION ||
	    !json_is_object(batch_record_entry(&record)) ||
	    !decompress_lookups(store, rest, &record.lookups))
		batch_record_release(&record);
	return record;
}

struct batch_record batch_record_start(u64 stamp, const struct lookup_log *log, json_t *entry)
{
	struct batch_record record = {json_pack(
		"{si so so sO s{}}", "version", RECORD_VERSION, "stamp", json_fingerprint(stamp),
		"lookups", json_fingerprint(log->fingerprint), "entry", entry, "outputs")};

	vec_each(lookup, &log->lookups.strings) {
		text_add_bytes(&record.lookups, *lookup);
		text_add_char(&record.lookups, '\0');
	}
	return record;
}

void batch_record_release(struct batch_record *record)
{
	json_decref(record->facts);
	record->facts = NULL;
	text_release(&record->lookups);
}

static json_t *outputs_of(const struct batch_record *record)
{
	return json_object_get(record->facts, "outputs");
}

static bool read_checksum(const char *path, u64 *checksum)
{
	SCOPED(blob) struct blob blob;
	struct error ignored;

	if (!blob_open_briefly(path, &blob, &ignored))
		return false;
	*checksum = fingerprint_bytes(0, blob.bytes);
	return true;
}

bool has_checksum(const char *path, const json_t *checksum)
{
	u64 actual;

	return json_is_string(checksum) && read_checksum(path, &actual) &&
	       actual == fingerprint_from_json(checksum);
}

void batch_record_add_output(struct batch_record *record, const struct batch_format *format,
                             const char *path)
{
	u64 file = fingerprint_file(path), checksum;

	if (read_checksum(path, &checksum))
		json_object_set_new(outputs_of(record), format->name,
		                    json_pack("{so so}", "file", json_fingerprint(file), "checksum",
		                              json_fingerprint(checksum)));
}

static u64 fact(const struct batch_record *record, const char *key)
{
	return fingerprint_from_json(json_object_get(record->facts, key));
}

void batch_record_inherit(struct batch_record *record, const struct batch_record *earlier)
{
	if (fact(record, "stamp") == fact(earlier, "stamp") &&
	    fact(record, "lookups") == fact(earlier, "lookups"))
		json_object_update_missing(outputs_of(record), outputs_of(earlier));
}

/*
 * In place, because a rename or O_TRUNC makes ext4 write the file out, which takes as long as a
 * small conversion. A record that is torn does not load, or matches nothing.
 */
static bool overwrite(const char *path, struct bytes contents)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
	int fd = open(path, flags, 0666);
	struct error ignored;

	if (fd < 0 && make_parent_folders(path, &ignored))
		fd = open(path, flags, 0666);
	if (fd < 0)
		return false;
	bool ok = write_fully(fd, contents) && ftruncate(fd, (off_t)contents.size) == 0;

	close(fd);
	return ok;
}

void batch_record_save(const struct batch_record *record, struct record_store *store,
                       const char *stem)
{
	SCOPED(memory) char *path = record_path(store, stem);
	SCOPED(memory) char *line = json_dumps(record->facts, JSON_COMPACT);
	SCOPED(text) struct text contents = {0};
	size_t room = ZSTD_compressBound(record->lookups.count);

	if (!line)
		out_of_memory();
	text_format(&contents, "%s\n", line);
	vec_reserve(&contents, room);
	size_t size =
		ZSTD_compressCCtx(store->compressor, contents.items + contents.count, room,
	                          record->lookups.items, record->lookups.count, COMPRESSION_LEVEL);

	if (ZSTD_isError(size))
		return;
	contents.count += size;
	overwrite(path, text_bytes(&contents));
}

void batch_record_delete(struct record_store *store, const char *stem)
{
	SCOPED(memory) char *path = record_path(store, stem);

	unlink(path);
}

void lookup_cache_release(struct lookup_cache *cache)
{
	interner_release(&cache->lookups);
	vec_free(&cache->fingerprints);
	*cache = (struct lookup_cache){cache->store};
}

/* The fingerprint of the lookup and of what it finds now. */
static u64 repeat_lookup(struct lookup_cache *cache, struct bytes lookup)
{
	if (cache->fingerprints.count == MOST_CACHED_LOOKUPS)
		lookup_cache_release(cache);
	u32 number = intern(&cache->lookups, lookup);

	if (number == cache->fingerprints.count) {
		u64 found = symbol_store_repeat(cache->store, interned(&cache->lookups, number));

		vec_push(&cache->fingerprints, lookup_fingerprint(lookup, found));
	}
	return cache->fingerprints.items[number];
}

bool batch_record_is_current(const struct batch_record *record, u64 stamp,
                             struct lookup_cache *cache)
{
	u64 sum = 0;

	if (!stamp || stamp != fact(record, "stamp"))
		return false;
	for (struct bytes rest = text_bytes(&record->lookups); rest.size;)
		sum += repeat_lookup(cache, take_until(&rest, '\0'));
	return sum == fact(record, "lookups");
}

bool batch_record_describes(const struct batch_record *record, const struct batch_format *format,
                            const char *path)
{
	const json_t *output = json_object_get(outputs_of(record), format->name);
	u64 file = fingerprint_from_json(json_object_get(output, "file"));

	/* A copy or a chmod makes it another file with the same contents. */
	return (file && file == fingerprint_file(path)) ||
	       has_checksum(path, batch_record_checksum(record, format));
}

json_t *batch_record_entry(const struct batch_record *record)
{
	return json_object_get(record->facts, "entry");
}

json_t *batch_record_checksum(const struct batch_record *record, const struct batch_format *format)
{
	return json_object_get(json_object_get(outputs_of(record), format->name), "checksum");
}
