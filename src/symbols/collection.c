#include "symbols/collection.h"

#include <unistd.h>

#include "base/folder.h"
#include "base/text.h"
#include "input/input.h"
#include "input/unwrap.h"
#include "symbols/cache.h"
#include "symbols/fingerprint.h"

/* A directory named "cafe0123" is not taken for a cache entry. */
#define SHORTEST_ID_IN_PATH 8

struct collection *collection_create(const struct spool_options *spooling)
{
	struct collection *collection = NEW(struct collection);

	collection->spooling = spooling;
	return collection;
}

void collection_destroy(struct collection *collection)
{
	if (!collection)
		return;
	vec_each(listing, &collection->listings)
		symbol_file_destroy(listing->file);
	vec_each(archive, &collection->archives) {
		unpacked_release(*archive);
		free(*archive);
	}
	vec_free(&collection->listings);
	vec_free(&collection->archives);
	vec_free(&collection->last_of_name);
	vec_free(&collection->last_of_id);
	interner_release(&collection->names);
	interner_release(&collection->ids);
	interner_release(&collection->paths);
	notes_release(&collection->damage);
	free(collection);
}

static struct bytes id_key(const struct build_id *id)
{
	return (struct bytes){id->bytes, BUILD_ID_MAX};
}

static u32 last_with_id(const struct collection *collection, const struct build_id *id)
{
	u32 key = id->size ? intern_find(&collection->ids, id_key(id)) : NO_ID;

	return key == NO_ID ? NO_ID : collection->last_of_id.items[key] - 1;
}

static u32 last_with_name(const struct collection *collection, struct bytes name)
{
	u32 key = intern_find(&collection->names, name);

	return key == NO_ID ? NO_ID : collection->last_of_name.items[key] - 1;
}

u64 collection_fingerprint_id(const struct collection *collection, const struct build_id *id)
{
	const struct listing *listings = collection->listings.items;
	u64 fingerprint = 0;

	for (u32 i = last_with_id(collection, id); i != NO_ID; i = listings[i].same_id)
		fingerprint = fingerprint_number(fingerprint, listings[i].fingerprint);
	return fingerprint;
}

u64 collection_fingerprint_name(const struct collection *collection, struct bytes name)
{
	const struct listing *listings = collection->listings.items;
	u64 fingerprint = 0;

	for (u32 i = last_with_name(collection, name); i != NO_ID; i = listings[i].same_name)
		fingerprint = fingerprint_number(fingerprint, listings[i].fingerprint);
	return fingerprint;
}

u32 collection_find_id(const struct collection *collection, const struct build_id *id)
{
	if (collection->log)
		lookup_log_add(collection->log, LOOKUP_SUPPLIED_ID, bytes_of(build_id_text(id).hex),
		               collection_fingerprint_id(collection, id));
	return last_with_id(collection, id);
}

u32 collection_find_name(const struct collection *collection, struct bytes name)
{
	if (collection->log)
		lookup_log_add(collection->log, LOOKUP_SUPPLIED_NAME, name,
		               collection_fingerprint_name(collection, name));
	return last_with_name(collection, name);
}

static u32 chain(struct interner *keys, id_vec *last_of_key, struct bytes key, size_t listing)
{
	u32 id = intern(keys, key);

	vec_extend_to(last_of_key, (size_t)id + 1);
	u32 previous = last_of_key->items[id] - 1;

	last_of_key->items[id] = (u32)listing + 1;
	return previous;
}

static struct bytes take_last_component(struct bytes *path)
{
	const u8 *slash = path->size ? memrchr(path->data, '/', path->size) : NULL;
	struct bytes last = bytes_from(*path, slash ? (u64)(slash - path->data) + 1 : 0);

	path->size -= last.size + (slash != NULL);
	return last;
}

/*
 * perf's cache holds PATH/ID/elf (or debug, vdso, kallsyms), or PATH/ID in its old layout, with
 * links to them at .build-id/XX/REST. Cuts such a path down to PATH, and returns the id.
 */
static struct build_id take_cache_suffix(struct bytes *path)
{
	static const char *const leaves[] = {"/elf", "/debug", "/vdso", "/kallsyms"};
	SCOPED(text) struct text hex = {0};
	struct bytes rest = *path;

	for (size_t i = 0; i < COUNT_OF(leaves) && rest.size == path->size; i++)
		if (bytes_end_with(rest, leaves[i]))
			rest.size -= strlen(leaves[i]);
	struct bytes last = take_last_component(&rest), above = rest;
	struct bytes prefix = take_last_component(&above);

	if (bytes_end_with(above, ".build-id"))
		text_add_bytes(&hex, prefix);
	text_add_bytes(&hex, last);
	struct build_id id = build_id_parse(text_bytes(&hex));

	if (bytes_start_with(last, CACHE_NO_ID_PREFIX))
		*path = rest;
	if (id.size < SHORTEST_ID_IN_PATH)
		return (struct build_id){0};
	*path = rest;
	return id;
}

static enum kind kind_by_name(const char *path)
{
	struct bytes name = without_compression_suffix(bytes_of(path_base(path)));

	if (bytes_start_with(name, "perf-") && bytes_end_with(name, ".map"))
		return KIND_PERF_MAP;
	if (bytes_start_with(name, "jit-") && bytes_end_with(name, ".dump"))
		return KIND_JITDUMP;
	if (bytes_equal(name, bytes_of("kallsyms")))
		return KIND_KALLSYMS;
	return bytes_equal(name, bytes_of("elf")) || bytes_equal(name, bytes_of("vdso"))
	               ? KIND_ELF
	               : KIND_UNKNOWN;
}

static struct build_id read_id(struct collection *collection, struct symbol_file *file,
                               struct bytes contents, struct bytes path)
{
	struct elf_file elf = {0};
	struct error problem;

	if (!kind_is_compressed(kind_of(contents))) {
		if (!elf_file_parse(contents, &elf, &problem))
			notes_add(&collection->damage, "%s: cannot be used: %s", file->location,
			          problem.message);
		elf_file_release(&elf);
		return elf.id;
	}
	/* A kernel has thousands of compressed modules, and they are found by name. */
	if (bytes_end_with(path, ".ko"))
		return elf.id;
	if (!symbol_file_open(file, KIND_ELF))
		notes_add(&collection->damage, "%s: cannot be used: %s", file->location,
		          file->problem.message);
	return file->elf.id;
}

static void list_file(struct collection *collection, struct symbol_file *file, enum kind kind,
                      const char *place, struct bytes contents)
{
	struct bytes path = without_compression_suffix(bytes_of(place));
	size_t number = collection->listings.count;
	struct listing listing = {file, kind, take_cache_suffix(&path), .same_id = NO_ID};

	file->filed_under = listing.id;
	if (kind == KIND_ELF && !listing.id.size)
		listing.id = read_id(collection, file, contents, path);
	if (bytes_end_with(path, ".debug"))
		path.size -= strlen(".debug");
	listing.path = intern_string(&collection->paths, path);
	listing.same_name = chain(&collection->names, &collection->last_of_name,
	                          bytes_of(path_base(listing.path)), number);
	if (listing.id.size)
		listing.same_id = chain(&collection->ids, &collection->last_of_id,
		                        id_key(&listing.id), number);
	vec_push(&collection->listings, listing);
}

/* A corrupt file counts as what its name promises, so that its loss is reported. */
static enum kind usable_kind(enum kind kind, const char *path)
{
	bool by_content = kind == KIND_ELF || kind == KIND_JITDUMP;

	if (!by_content && kind_by_name(path) != KIND_UNKNOWN)
		return kind_by_name(path);
	return by_content || kind == KIND_KALLSYMS || kind == KIND_PERF_MAP ? kind : KIND_UNKNOWN;
}

void collection_add_unpacked(struct collection *collection, const char *location,
                             const struct unpacked *archive)
{
	vec_each(member, &archive->members) {
		enum kind kind = usable_kind(member->kind, member->path);
		struct bytes contents = member_bytes(archive, member);

		if (kind == KIND_UNKNOWN || !contents.size)
			continue;
		SCOPED(memory)
		char *member_location = string_format("%s:%s", location, member->path + 1);

		list_file(collection,
		          symbol_file_create(member_location, contents, collection->spooling), kind,
		          member->path, contents);
	}
}

static void add_archive(struct collection *collection, const char *path, struct bytes contents)
{
	struct unpacked *archive = NEW(struct unpacked);
	struct error error;

	vec_push(&collection->archives, archive);
	if (archive_unpack(contents, collection->spooling, archive, &error))
		collection_add_unpacked(collection, path, archive);
	else
		notes_add(&collection->damage, "%s: %s", path, error.message);
	notes_append(&collection->damage, path, &archive->damage);
}

/* The path of a binary in perf's cache tells all, and opening each would slow the start. */
static bool add_by_path(struct collection *collection, const char *path)
{
	struct bytes place = bytes_of(path);

	if (kind_by_name(path) != KIND_ELF || !take_cache_suffix(&place).size)
		return false;
	list_file(collection, symbol_file_create(path, (struct bytes){0}, collection->spooling),
	          KIND_ELF, path, (struct bytes){0});
	return true;
}

/* Its other files are told by their first bytes too, and mapping each would cost more. */
static bool add_by_head(struct collection *collection, const char *path)
{
	struct bytes place = without_compression_suffix(bytes_of(path));
	u8 buffer[KIND_HEAD_BYTES];
	struct stat status;
	struct error ignored;
	int fd = take_cache_suffix(&place).size ? open_regular(path, &status, &ignored) : -1;

	if (fd < 0)
		return false;
	ssize_t size = read(fd, buffer, sizeof(buffer));
	struct bytes head = {buffer, (size_t)MAX(size, 0)};
	enum kind kind = kind_of(head);

	close(fd);
	if (kind != KIND_ELF && kind != KIND_KALLSYMS)
		return false;
	list_file(collection, symbol_file_create(path, (struct bytes){0}, collection->spooling),
	          usable_kind(kind, path), path, head);
	return true;
}

static bool decodes_to_nothing(struct bytes wrapped, const struct spool_options *spooling)
{
	SCOPED(blob) struct blob plain = {0};
	enum wrapping_state state;
	struct error ignored;

	return unwrap(wrapped, spooling, &plain, &state, &ignored) && state == WRAPPING_WHOLE;
}

static void add_file(struct collection *collection, const char *path, unsigned depth)
{
	SCOPED(blob) struct blob blob = {0};
	struct error error;

	if ((depth && add_by_path(collection, path)) || add_by_head(collection, path))
		return;
	if (!blob_open_briefly(path, &blob, &error)) {
		if (!depth)
			notes_add(&collection->damage, "%s: %s", path, error.message);
		return;
	}
	enum kind kind = kind_of(blob.bytes);

	if (kind_is_compressed(kind))
		kind = wrapped_kind(blob.bytes);
	bool is_undecodable = kind == KIND_EMPTY && blob.bytes.size &&
	                      !decodes_to_nothing(blob.bytes, collection->spooling);

	/* Deeper down, as in a container's root, archives are documentation and sources. */
	if (kind == KIND_ARCHIVE && depth <= 1)
		add_archive(collection, path, blob.bytes);
	else if ((kind = usable_kind(kind, path)) != KIND_UNKNOWN)
		list_file(collection,
		          symbol_file_create(path, (struct bytes){0}, collection->spooling), kind,
		          path, blob.bytes);
	else if (is_undecodable)
		notes_add(&collection->damage, "%s: its compression is cut short or corrupt", path);
	else if (!depth)
		notes_add(&collection->damage,
		          "%s: not a binary, an archive, a kallsyms, a perf map or a jitdump",
		          path);
}

/* One file on disk gives one listing, or many if it is an archive. */
static void add_with_fingerprints(struct collection *collection, const struct folder_entry *entry)
{
	size_t first = collection->listings.count;

	add_file(collection, entry->path, entry->depth);
	for (size_t i = first; i < collection->listings.count; i++) {
		struct listing *listing = &collection->listings.items[i];

		listing->fingerprint = fingerprint_string(fingerprint_status(&entry->status),
		                                          listing->file->location);
		collection->fingerprint =
			fingerprint_number(collection->fingerprint, listing->fingerprint);
		if (listing->kind == KIND_KALLSYMS || ends_with(listing->path, ".ko"))
			collection->kernel_fingerprint = fingerprint_number(
				collection->kernel_fingerprint, listing->fingerprint);
		if (listing->kind == KIND_ELF && !listing->id.size)
			collection->without_id_fingerprint = fingerprint_number(
				collection->without_id_fingerprint, listing->fingerprint);
	}
}

static bool visit(void *context, const struct folder_entry *entry)
{
	struct collection *collection = context;
	bool was_named = entry->depth == 0;

	if (entry->kind == ENTRY_FOLDER) {
		bool is_in_cache_index = strstr(entry->path, "/.build-id/") && entry->depth <= 4;

		return !entry->is_link || is_in_cache_index || was_named;
	}
	if (entry->kind != ENTRY_FILE) {
		if (was_named)
			notes_add(&collection->damage, "%s: %s", entry->path,
			          strerror(entry->failure));
	} else if (entry->status.st_size || was_named) {
		/* The others are empty, or belong to a /proc that got copied or mounted. */
		add_with_fingerprints(collection, entry);
	}
	return false;
}

void collection_add_path(struct collection *collection, const char *path)
{
	folder_walk(path, visit, collection);
}
