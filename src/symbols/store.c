#include "symbols/store.h"

#include <errno.h>
#include <unistd.h>

#include "machine/module.h"
#include "symbols/debuginfod.h"
#include "symbols/host.h"

static bool must_exist(const char *path, struct error *error)
{
	return !path || access(path, R_OK) == 0 || FAIL(error, "%s: %s", path, strerror(errno));
}

static bool add_pin(struct symbol_store *store, struct bytes module, const char *path,
                    struct error *error)
{
	if (!path || !must_exist(path, error))
		return !path;
	struct pin pin = {intern_string(&store->pinned_modules, module),
	                  collection_create(&store->spooling)};

	collection_add_path(pin.files, path);
	vec_push(&store->pins, pin);
	return true;
}

static bool add_supplied(struct symbol_store *store, const char *argument, struct error *error)
{
	const char *equals = strchr(argument, '=');

	if (equals && access(argument, F_OK) != 0)
		return add_pin(store, bytes_slice(bytes_of(argument), 0, (u64)(equals - argument)),
		               equals + 1, error);
	if (!must_exist(argument, error))
		return false;
	collection_add_path(store->supplied, argument);
	return true;
}

static bool add_options(struct symbol_store *store, struct error *error)
{
	const struct symbol_options *options = store->options;
	const char *home = getenv("HOME");

	vec_each(path, &options->paths)
		if (!add_supplied(store, *path, error))
			return false;
	if (!must_exist(options->buildid_dir, error) || !must_exist(options->symfs, error) ||
	    !add_pin(store, bytes_of(KERNEL_PATH), options->kallsyms, error) ||
	    !add_pin(store, bytes_of(KERNEL_PATH), options->vmlinux, error))
		return false;
	if (options->buildid_dir)
		collection_add_path(store->supplied, options->buildid_dir);
	else if (options->use_host && home && *home)
		store->default_cache = string_format("%s/.debug", home);
	return !options->use_debuginfod || (store->debuginfod = debuginfod_create(error));
}

struct symbol_store *symbol_store_create(const struct symbol_options *options, u64 spool_limit,
                                         struct error *error)
{
	struct symbol_store *store = NEW(struct symbol_store);

	elf_version(EV_CURRENT);
	store->options = options;
	store->spooling.limit = spool_limit;
	store->supplied = collection_create(&store->spooling);
	pthread_mutex_init(&store->lock, NULL);
	if (add_options(store, error))
		return store;
	symbol_store_destroy(store);
	return NULL;
}

void symbol_store_destroy(struct symbol_store *store)
{
	if (!store)
		return;
	vec_each(pin, &store->pins)
		collection_destroy(pin->files);
	vec_each(collection, &store->collections)
		collection_destroy(*collection);
	vec_each(file, &store->files)
		symbol_file_destroy(*file);
	collection_destroy(store->supplied);
	symbol_file_destroy(store->own_vdso);
	debuginfod_destroy(store->debuginfod);
	vec_free(&store->pins);
	vec_free(&store->collections);
	vec_free(&store->files);
	interner_release(&store->file_paths);
	interner_release(&store->collection_paths);
	interner_release(&store->pinned_modules);
	free(store->default_cache);
	free(store);
}

static bool is_regular_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

struct symbol_file *symbol_store_file(struct symbol_store *store, const char *path)
{
	if (!is_regular_file(path))
		return NULL;
	pthread_mutex_lock(&store->lock);
	u32 number = intern(&store->file_paths, bytes_of(path));

	if (number == store->files.count)
		vec_push(&store->files,
		         symbol_file_create(path, (struct bytes){0}, &store->spooling));
	struct symbol_file *file = store->files.items[number];

	pthread_mutex_unlock(&store->lock);
	return file;
}

struct collection *symbol_store_archive(struct symbol_store *store, const char *path)
{
	if (!is_regular_file(path))
		return NULL;
	pthread_mutex_lock(&store->lock);
	u32 number = intern(&store->collection_paths, bytes_of(path));

	if (number == store->collections.count) {
		vec_push(&store->collections, collection_create(&store->spooling));
		collection_add_path(vec_last(&store->collections), path);
	}
	struct collection *collection = store->collections.items[number];

	pthread_mutex_unlock(&store->lock);
	return collection;
}

struct symbol_file *symbol_store_download(struct symbol_store *store, const struct build_id *id,
                                          bool debug_file, struct error *why)
{
	SCOPED(memory)
	char *path =
		store->debuginfod ? debuginfod_fetch(store->debuginfod, id, debug_file, why) : NULL;

	return path ? symbol_store_file(store, path) : NULL;
}

struct symbol_file *symbol_store_own_vdso(struct symbol_store *store)
{
	struct bytes image = host_vdso();

	pthread_mutex_lock(&store->lock);
	if (!store->own_vdso && image.size)
		store->own_vdso =
			symbol_file_create("this machine's vdso", image, &store->spooling);
	pthread_mutex_unlock(&store->lock);
	return store->own_vdso;
}

void symbol_store_damage(const struct symbol_store *store, struct notes *notes)
{
	notes_append(notes, NULL, &store->supplied->damage);
	vec_each(pin, &store->pins)
		notes_append(notes, NULL, &pin->files->damage);
	if (store->debuginfod && debuginfod_failure(store->debuginfod))
		notes_add(notes, "debuginfod: %s", debuginfod_failure(store->debuginfod));
}
