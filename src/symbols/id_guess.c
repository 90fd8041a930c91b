#include "symbols/id_guess.h"

#include "base/folder.h"
#include "symbols/confine.h"
#include "symbols/evidence.h"
#include "symbols/host.h"

/* The id of the last of the ELF files that can be the module. */
static struct build_id id_that_fits(const struct search *search, file_vec *files)
{
	const struct module *module = search->binding->module;
	struct build_id id = {0};
	struct error ignored;

	while (files->count && !id.size) {
		struct symbol_file *file = files->items[--files->count];

		if (search_open(search, file, KIND_ELF) &&
		    (module_is_in_kernel(module) ||
		     evidence_fits_mapping(search->scope->capture, module, &file->elf, &ignored)))
			id = file->elf.id;
	}
	files->count = 0;
	return id;
}

struct newest_entry {
	struct build_id id;
	time_t modified;
};

static void compare_entry(void *context, const char *path)
{
	struct newest_entry *newest = context;
	struct build_id id = build_id_parse(bytes_of(path_base(path)));
	struct stat status;

	if (id.size && stat(path, &status) == 0 && status.st_mtime >= newest->modified)
		*newest = (struct newest_entry){id, status.st_mtime};
}

static struct build_id id_in_default_cache(const struct search *search)
{
	const char *cache = search->scope->store->default_cache;
	struct newest_entry newest = {0};

	if (!cache)
		return newest.id;
	SCOPED(memory) char *path = string_format("/%s", search->binding->module->path);
	SCOPED(notes) struct notes links = {0};
	SCOPED(memory) char *folder = confine_path(cache, path, &links);

	if (folder)
		directory_each(folder, compare_entry, &newest);
	return newest.id;
}

static struct build_id id_of_supplied_kallsyms(const struct search *search)
{
	vec_each(collection, &search->scope->collections)
		vec_each(listing, &(*collection)->listings)
			if (listing->kind == KIND_KALLSYMS && listing->id.size)
				return listing->id;
	return (struct build_id){0};
}

static struct build_id id_on_host(const struct search *search, const char *path, file_vec *files)
{
	const struct module *module = search->binding->module;

	if (module->kind == MODULE_KERNEL)
		return host_kernel_id();
	if (module->kind == MODULE_VDSO && !module->is_32_bit)
		vec_push(files, symbol_store_own_vdso(search->scope->store));
	else if (*path == '/')
		vec_push(files, search_in_root(search, search_root(search), "%s", path));
	return id_that_fits(search, files);
}

static struct build_id id_in_supplied_files(const struct search *search, const char *path,
                                            file_vec *files)
{
	bool is_kernel = search->binding->module->kind == MODULE_KERNEL;
	struct bytes name =
		without_compression_suffix(bytes_of(is_kernel ? "vmlinux" : path_base(path)));

	search_named(search, name, (struct bytes){0}, KIND_ELF, files);
	search_named(search, name, bytes_of(path), KIND_ELF, files);
	search_pinned(search, is_kernel ? "vmlinux" : NULL, KIND_ELF, files);
	struct build_id id = id_that_fits(search, files);

	return id.size || !is_kernel ? id : id_of_supplied_kallsyms(search);
}

static bool ran_on_host(const struct search *search, const char *path)
{
	const struct search_scope *scope = search->scope;
	const struct module *module = search->binding->module;
	struct error ignored;

	if (!scope->store->options->use_host)
		return false;
	if (module->kind != MODULE_FILE)
		return host_made_capture(scope->capture);
	return host_file_is_recorded(scope->capture, module, path, &ignored);
}

struct build_id guess_build_id(const struct search *search)
{
	const struct module *module = search->binding->module;
	SCOPED(memory) char *path = string_copy(module_file_path(module));
	SCOPED(vec) file_vec files = {0};
	struct build_id id = {0};

	if (module->kind == MODULE_JIT || module->kind == MODULE_KSYMBOL ||
	    module->kind == MODULE_OTHER || module_is_guest_kernel(module))
		return id;
	if (ran_on_host(search, path))
		id = id_on_host(search, path, &files);
	if (!id.size)
		id = id_in_supplied_files(search, path, &files);
	if (!id.size)
		id = id_in_default_cache(search);
	/* The same package may be installed on both machines. */
	if (!id.size && module->kind == MODULE_FILE)
		id = id_on_host(search, path, &files);
	return id;
}
