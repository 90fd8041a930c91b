#include "symbols/search.h"

#include "base/new_file.h"
#include "symbols/confine.h"
#include "symbols/store_log.h"

bool search_open(const struct search *search, struct symbol_file *file, enum kind kind)
{
	if (!file)
		return false;
	open_files_hold(&search->scope->store->open_files, search->scope->references, file);
	if (symbol_file_open(file, kind))
		return true;
	const char *problem = file->usable ? "it is another kind of file" : file->problem.message;

	notes_add(&search->binding->trace, "%s: %s", file->location, problem);
	/* Without privileges, this machine's kallsyms is all zeros, which is no damage. */
	if (!starts_with(file->location, "/proc/"))
		notes_add(&search->binding->warnings, "%s: cannot be used: %s", file->location,
		          problem);
	return false;
}

struct symbol_file *search_path(const struct search *search, const char *format, ...)
{
	SCOPED(text) struct text path = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&path, format, arguments);
	va_end(arguments);
	struct symbol_file *file = symbol_store_file(search->scope->store, text_string(&path));

	if (!file)
		notes_add(&search->binding->trace, "%s: no such file", text_string(&path));
	return file;
}

const char *search_root(const struct search *search)
{
	const struct symbol_options *options = search->scope->store->options;

	if (options->symfs)
		return options->symfs;
	return options->use_host ? "" : NULL;
}

static char *confine(const struct search *search, const char *root, const char *path)
{
	SCOPED(notes) struct notes links = {0};
	char *confined = confine_path(root, path, &links);

	vec_each(link, &links)
		symbol_store_depend(search->scope->store, link->text);
	return confined;
}

struct symbol_file *search_in_root(const struct search *search, const char *root,
                                   const char *format, ...)
{
	SCOPED(text) struct text path = {0};
	va_list arguments;

	if (!root)
		return NULL;
	va_start(arguments, format);
	text_vformat(&path, format, arguments);
	va_end(arguments);
	SCOPED(memory) char *confined = confine(search, root, text_string(&path));

	if (confined)
		return search_path(search, "%s", confined);
	notes_add(&search->binding->trace, "%s%s: too long, or too many links", root,
	          text_string(&path));
	return NULL;
}

/* The folder that the options name, or the default cache, in which a file lies. Else null. */
static const char *root_around(const struct symbol_store *store, const char *location)
{
	const char *roots[] = {store->options->symfs, store->options->buildid_dir,
	                       store->default_cache};

	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (roots[i] && path_below(roots[i], location))
			return roots[i];
	vec_each(path, &store->options->paths) {
		const char *equals = strchr(*path, '=');

		if (path_below(*path, location))
			return *path;
		if (equals && equals[1] && path_below(equals + 1, location))
			return equals + 1;
	}
	return NULL;
}

struct symbol_file *search_near(const struct search *search, const struct symbol_file *file,
                                const char *format, ...)
{
	const struct symbol_store *store = search->scope->store;
	SCOPED(text) struct text path = {0};
	va_list arguments;

	if (!file->on_disk)
		return NULL;
	va_start(arguments, format);
	text_vformat(&path, format, arguments);
	va_end(arguments);
	const char *root = root_around(store, file->location);
	SCOPED(memory)
	char *folder = parent_folder(root ? path_below(root, file->location) : file->location);

	if (root)
		return search_in_root(search, root, "/%s/%s", folder, text_string(&path));
	if (store->options->symfs)
		return search_in_root(search, folder, "/%s", text_string(&path));
	return search_path(search, "%s/%s", folder, text_string(&path));
}

static void add_file(file_vec *files, struct symbol_file *file)
{
	if (file)
		vec_push(files, file);
}

void search_beside(const struct search *search, const char *folder, const char *name,
                   file_vec *files)
{
	static const char *const suffixes[] = {".gz", ".xz", ".zst", ".bz2"};

	if (!folder)
		return;
	add_file(files, search_path(search, "%s/%s", folder, name));
	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		SCOPED(memory) char *path = string_format("%s/%s%s", folder, name, suffixes[i]);

		add_file(files, symbol_store_file(search->scope->store, path));
	}
}

static bool pin_names(const char *pinned, const struct module *module, const char *alias)
{
	SCOPED(memory) char *path = string_copy(module_file_path(module));
	SCOPED(text) struct text name = {0};

	module_short_name(module, &name);
	return same_string(pinned, path) || same_string(pinned, module->path) ||
	       same_string(pinned, path_base(path)) || same_string(pinned, text_string(&name)) ||
	       same_string(path_base(pinned), alias);
}

void search_match_pins(const struct search *search)
{
	search->scope->store->has_searched = true;
	vec_each(pin, &search->scope->store->pins)
		if (pin_names(pin->module, search->binding->module, NULL))
			pin->was_matched = true;
}

void search_pinned(const struct search *search, const char *alias, enum kind kind, file_vec *files)
{
	vec_each(pin, &search->scope->store->pins) {
		if (!pin_names(pin->module, search->binding->module, alias))
			continue;
		pin->was_matched = true;
		vec_each(listing, &pin->files->listings)
			if (listing->kind == kind)
				vec_push(files, listing->file);
	}
}

void search_named(const struct search *search, struct bytes name, struct bytes path, enum kind kind,
                  file_vec *files)
{
	vec_each(place, &search->scope->collections) {
		const struct collection *collection = *place;

		for (u32 i = collection_find_name(collection, name); i != NO_ID;
		     i = collection->listings.items[i].same_name) {
			const struct listing *listing = &collection->listings.items[i];
			struct bytes own = bytes_of(listing->path);

			if (listing->kind == kind && own.size >= path.size &&
			    bytes_equal(bytes_from(own, own.size - path.size), path))
				vec_push(files, listing->file);
		}
	}
}

static void add_listed_by_id(const struct collection *collection, const struct build_id *id,
                             enum kind kind, file_vec *files)
{
	for (u32 i = collection_find_id(collection, id); i != NO_ID;
	     i = collection->listings.items[i].same_id)
		if (collection->listings.items[i].kind == kind)
			vec_push(files, collection->listings.items[i].file);
}

static void add_cache_entry(const struct search *search, const char *root, const char *entry,
                            enum kind kind, file_vec *files)
{
	static const char *const leaves[] = {"", "/elf", "/debug", "/vdso", "/kallsyms"};
	size_t before = files->count;

	for (size_t i = 0; i < COUNT_OF(leaves); i++) {
		SCOPED(memory) char *leaf = string_format("%s%s", entry, leaves[i]);
		SCOPED(memory) char *path = confine(search, root, leaf);
		/* In the old layout the entry is the file itself. */
		bool is_kallsyms = i ? same_string(leaves[i], "/kallsyms")
		                     : search->binding->module->kind == MODULE_KERNEL;

		if (path && is_kallsyms == (kind == KIND_KALLSYMS))
			add_file(files, symbol_store_file(search->scope->store, path));
	}
	if (files->count == before)
		notes_add(&search->binding->trace, "%s%s: no such entry", root, entry);
}

void search_by_id(const struct search *search, const struct build_id *id, enum kind kind,
                  file_vec *files)
{
	const struct symbol_store *store = search->scope->store;
	struct build_id_text text = build_id_text(id);
	size_t before;

	vec_each(collection, &search->scope->collections)
		add_listed_by_id(*collection, id, kind, files);
	vec_each(pin, &store->pins)
		add_listed_by_id(pin->files, id, kind, files);
	if (!store->default_cache || !id->size)
		return;
	SCOPED(memory)
	char *link =
		string_format("%s/.build-id/%.2s/%s", store->default_cache, text.hex, text.hex + 2);
	const char *path = search->binding->module->path;
	SCOPED(memory)
	char *target = string_format("/%s/%s", path + (*path == '/'), text.hex);

	before = files->count;
	add_cache_entry(search, "", link, kind, files);
	if (files->count == before)
		add_cache_entry(search, store->default_cache, target, kind, files);
}

static bool same_build(const struct candidate *a, const struct candidate *b)
{
	if (a->table || b->table)
		return a->table && b->table && bytes_equal(a->table->bytes, b->table->bytes);
	const struct elf_file *first = candidate_elf(a), *second = candidate_elf(b);

	return first->id.size ? build_id_matches(&first->id, &second->id)
	                      : bytes_equal(first->bytes, second->bytes);
}

void search_add(const struct search *search, struct candidate candidate)
{
	struct binding *binding = search->binding;

	vec_each(known, &binding->candidates)
		if (same_build(known, &candidate))
			return;
	if (candidate_has_debug_info(&candidate))
		candidate.split = search_split_dwarf(search, &candidate);
	vec_push(&binding->candidates, candidate);
}
