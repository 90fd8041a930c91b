#include "symbols/cache.h"

#include <errno.h>
#include <unistd.h>

#include "base/new_file.h"
#include "base/writer.h"
#include "symbols/file.h"

struct cache_entry cache_entry_for(struct bytes path, const struct build_id *id, bool is_real_id)
{
	struct build_id_text text = build_id_text(id);
	struct text folder = {0};

	add_confined_path(&folder, path);
	text_format(&folder, "%s%s", is_real_id ? "" : CACHE_NO_ID_PREFIX, text.hex);
	return (struct cache_entry){text_string(&folder),
	                            string_format(".build-id/%.2s/%s", text.hex, text.hex + 2),
	                            string_format("../../%s", text_string(&folder))};
}

void cache_entry_release(struct cache_entry *entry)
{
	free(entry->folder);
	free(entry->link);
	free(entry->link_target);
}

static bool store(const char *path, struct bytes bytes, struct error *error)
{
	if (!make_parent_folders(path, error))
		return false;
	SCOPED(new_file) struct new_file file;

	return (new_file_create(path, &file, error) &&
	        (write_fully(file.fd, bytes) || FAIL(error, "%s", strerror(errno))) &&
	        new_file_commit(&file, error)) ||
	       FAIL_ABOUT(error, path);
}

/* The link is made first and only once, so that all who add one build agree on its folder. */
static bool find_folder(const char *cache, const struct cache_entry *entry, char **folder,
                        struct error *error)
{
	SCOPED(memory) char *link = string_format("%s/%s", cache, entry->link);
	SCOPED(memory) char *inside = string_format("%s/%s/", cache, entry->folder);

	if (access(link, F_OK)) {
		if (!make_parent_folders(link, error) || !make_parent_folders(inside, error))
			return false;
		/* A link that leads nowhere is what is left of a purged entry. */
		if (symlink(entry->link_target, link) && access(link, F_OK) &&
		    (unlink(link) || symlink(entry->link_target, link)))
			return FAIL(error, "%s: %s", link, strerror(errno));
	}
	*folder = realpath(link, NULL);
	return *folder || FAIL(error, "%s: %s", link, strerror(errno));
}

static bool holds_at_least_as_much(const char *path, const struct symbol_file *file)
{
	struct symbol_file *stored = symbol_file_create(path, (struct bytes){0}, file->spooling);
	bool as_much = symbol_file_open(stored, KIND_ELF) &&
	               build_id_matches(&stored->elf.id, &file->elf.id) &&
	               stored->elf.has_symtab >= file->elf.has_symtab &&
	               stored->elf.has_dwarf >= file->elf.has_dwarf;

	symbol_file_destroy(stored);
	return as_much;
}

static bool add_open_file(const char *cache, const struct symbol_file *file, char **added,
                          struct error *error)
{
	SCOPED(memory) char *absolute = realpath(file->location, NULL);
	SCOPED(memory) char *folder = NULL;
	SCOPED(cache_entry)
	struct cache_entry entry = cache_entry_for(bytes_of(absolute ? absolute : file->location),
	                                           &file->elf.id, true);

	if (!file->elf.id.size)
		return FAIL_WITH(error, ADVICE_GIVE_TO_SYMBOLS,
		                 "it has no build id; link it with -Wl,--build-id");
	if (!find_folder(cache, &entry, &folder, error))
		return false;
	*added = string_format("%s/%s", folder, file->elf.has_code ? "elf" : "debug");
	return holds_at_least_as_much(*added, file) || store(*added, file->bytes, error);
}

bool cache_add(const char *cache, const char *path, const struct spool_options *spooling,
               char **added, struct error *error)
{
	struct symbol_file *file = symbol_file_create(path, (struct bytes){0}, spooling);
	bool ok;

	if (symbol_file_open(file, KIND_ELF))
		ok = add_open_file(cache, file, added, error);
	else if (kind_of(file->bytes) == KIND_CFP)
		ok = FAIL(error, "it is a stored profile, which holds no binaries");
	else
		ok = FAIL(error, "%s", file->problem.message);

	symbol_file_destroy(file);
	return ok;
}
