/* The search for split DWARF. Any file may be offered, since units are matched by id. */
#include "symbols/search.h"
#include "symbols/store_log.h"

/* Each unit is looked for at several paths, and a program may have thousands of units. */
#define LONGEST_TRACE 200

struct split_context {
	struct search search;
	const struct symbol_file *code, *debug;
};

static void find_package_of(const struct search *search, const struct symbol_file *file,
                            file_vec *files)
{
	if (!file)
		return;
	struct bytes name = bytes_of(path_base(file->location));

	vec_push(files, search_near(search, file, "%s.dwp", path_base(file->location)));
	if (bytes_end_with(name, ".debug"))
		vec_push(files,
		         search_near(search, file, "%.*s.dwp", (int)(name.size - strlen(".debug")),
		                     path_base(file->location)));
}

static void find_packages(const struct split_context *context, file_vec *files)
{
	const struct search *search = &context->search;
	SCOPED(memory) char *recorded = string_copy(module_file_path(search->binding->module));
	SCOPED(memory) char *path = string_format("%s.dwp", recorded);

	search_named(search, bytes_of(path_base(path)), (struct bytes){0}, KIND_ELF, files);
	find_package_of(search, context->debug, files);
	find_package_of(search, context->code, files);
	if (*path != '/')
		return;
	vec_push(files, search_in_root(search, search_root(search), "%s", path));
	vec_push(files, search_in_root(search, search_root(search), DEBUG_ROOT "%s", path));
}

static void find_by_name(const struct split_context *context, const struct skeleton *skeleton,
                         file_vec *files)
{
	const struct search *search = &context->search;
	const char *name = skeleton->name, *base = path_base(name), *root = search_root(search);
	const char *folder = skeleton->folder ? skeleton->folder : ".";
	const char *recorded = search->binding->module->path;

	search_named(search, bytes_of(base), (struct bytes){0}, KIND_ELF, files);
	vec_push(files, search_near(search, context->debug, "%s", base));
	if (*name == '/') {
		vec_push(files, search_in_root(search, root, "%s", name));
		return;
	}
	vec_push(files, search_near(search, context->debug, "%s", name));
	if (*folder == '/') {
		vec_push(files, search_in_root(search, root, "%s/%s", folder, name));
		return;
	}
	/* Reproducible builds record a relative folder. The debug file may be a cache's copy. */
	vec_push(files, search_near(search, context->debug, "%s/%s", folder, name));
	if (*recorded == '/')
		vec_push(files, search_in_root(search, root, "%.*s%s/%s",
		                               (int)(path_base(recorded) - recorded), recorded,
		                               folder, name));
}

/* Split DWARF has no build id. Kernel modules are listed without theirs. */
static void add_files_without_id(const struct collection *collection, file_vec *files)
{
	vec_each(listing, &collection->listings)
		if (listing->kind == KIND_ELF && !listing->id.size &&
		    !ends_with(listing->path, ".ko"))
			vec_push(files, listing->file);
}

static void find(void *opaque, enum split_search kind, const struct skeleton *skeleton,
                 split_source_vec *files)
{
	const struct split_context *context = opaque;
	const struct search *search = &context->search;
	struct notes *trace = &search->binding->trace;
	size_t kept = MAX(trace->count, LONGEST_TRACE);
	SCOPED(vec) file_vec found = {0};

	if (kind == SPLIT_PACKAGES) {
		find_packages(context, &found);
	} else if (kind == SPLIT_BY_NAME) {
		find_by_name(context, skeleton, &found);
	} else {
		symbol_store_log(search->scope->store, LOOKUP_WITHOUT_ID, "");
		vec_each(collection, &search->scope->collections)
			add_files_without_id(*collection, &found);
		vec_each(pin, &search->scope->store->pins)
			add_files_without_id(pin->files, &found);
	}
	vec_each(file, &found)
		if (search_open(search, *file, KIND_ELF))
			vec_push(files, (struct split_source){&(*file)->elf, (*file)->location});
	while (trace->count > kept)
		free(trace->items[--trace->count].text);
}

struct split_dwarf *search_split_dwarf(const struct search *search,
                                       const struct candidate *candidate)
{
	struct split_context *context = NEW(struct split_context);

	*context = (struct split_context){*search, candidate->code, candidate->debug};
	return split_dwarf_create((struct split_finder){find, context});
}
