#include "symbols/store.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "machine/module.h"
#include "symbols/debuginfod.h"
#include "symbols/host.h"
#include "symbols/store_log.h"

static bool must_exist(const char *path, struct error *error)
{
	return !path || access(path, R_OK) == 0 || FAIL(error, "%s: %s", path, strerror(errno));
}

static bool add_pin(struct symbol_store *store, struct bytes module, const char *path,
                    struct error *error)
{
	if (!path)
		return true;
	if (!must_exist(path, error))
		return false;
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
	    !add_pin(store, bytes_of(GUEST_KERNEL_PATH), options->guest_kallsyms, error) ||
	    !add_pin(store, bytes_of(KERNEL_PATH), options->kallsyms, error) ||
	    !add_pin(store, bytes_of(KERNEL_PATH), options->vmlinux, error))
		return false;
	if (options->buildid_dir)
		collection_add_path(store->supplied, options->buildid_dir);
	else if (options->use_host && home && *home)
		store->default_cache = string_format("%s/.debug", home);
	if (!options->use_debuginfod)
		return true;
	store->debuginfod = debuginfod_create(error);
	return store->debuginfod != NULL;
}

static void manage_files(const struct collection *collection)
{
	vec_each(listing, &collection->listings)
		listing->file->use.is_managed = true;
}

static bool is_kernel_image(struct symbol_file *file)
{
	if (!symbol_file_open(file, KIND_ELF))
		return false;
	if (elf_section(&file->elf, ".init.text") && file->elf.type != ET_REL)
		return true;
	const struct symtab *symbols = &symbol_file_symbols(file)->table;

	return symtab_find_name(symbols, "_stext") || symtab_find_name(symbols, "_text");
}

static void check_kernel_image(struct collection *files, const char *path)
{
	vec_each(listing, &files->listings)
		if (listing->kind == KIND_ELF && is_kernel_image(listing->file))
			return;
	if (!files->damage.count)
		notes_add(&files->damage, "%s: not a kernel's image with symbols", path);
}

struct symbol_store *symbol_store_create(const struct symbol_options *options, u64 spool_limit,
                                         struct error *error)
{
	struct symbol_store *store = NEW(struct symbol_store);

	elf_version(EV_CURRENT);
	store->options = options;
	store->spooling.limit = spool_limit;
	store->spooling.limit_name = options->spool_limit_name;
	store->spooling.has_failed = &store->spooling_failed;
	store->supplied = collection_create(&store->spooling);
	pthread_mutex_init(&store->lock, NULL);
	open_files_init(&store->open_files);
	if (!add_options(store, error)) {
		symbol_store_destroy(store);
		return NULL;
	}
	manage_files(store->supplied);
	vec_each(pin, &store->pins)
		manage_files(pin->files);
	/* Its pin is added last. */
	if (options->vmlinux)
		check_kernel_image(vec_last(&store->pins).files, options->vmlinux);
	return store;
}

void symbol_store_destroy(struct symbol_store *store)
{
	if (!store)
		return;
	vec_each(pin, &store->pins)
		collection_destroy(pin->files);
	vec_each(archive, &store->archives) {
		collection_destroy(archive->files);
		free(archive->path);
	}
	vec_each(file, &store->files)
		symbol_file_destroy(*file);
	collection_destroy(store->supplied);
	symbol_file_destroy(store->own_vdso);
	debuginfod_destroy(store->debuginfod);
	open_files_release(&store->open_files);
	vec_free(&store->pins);
	vec_free(&store->archives);
	vec_free(&store->files);
	interner_release(&store->file_keys);
	interner_release(&store->pinned_modules);
	free(store->default_cache);
	free(store);
}

/* A file that has changed since an earlier capture used it is another file. */
static struct symbol_file *share_file(struct symbol_store *store, const char *path, u64 fingerprint)
{
	SCOPED(memory) char *key = string_format("%" PRIx64 " %s", fingerprint, path);

	pthread_mutex_lock(&store->lock);
	u32 number = intern(&store->file_keys, bytes_of(key));

	if (number == store->files.count) {
		vec_push(&store->files,
		         symbol_file_create(path, (struct bytes){0}, &store->spooling));
		vec_last(&store->files)->use.is_managed = true;
	}
	struct symbol_file *file = store->files.items[number];

	pthread_mutex_unlock(&store->lock);
	return file;
}

struct symbol_file *symbol_store_file(struct symbol_store *store, const char *path)
{
	u64 found = symbol_store_find_file(store, path);

	return found ? share_file(store, path, found) : NULL;
}

static struct shared_archive *share_archive(struct symbol_store *store, const char *path,
                                            u64 fingerprint)
{
	vec_each(archive, &store->archives)
		if (archive->fingerprint == fingerprint && same_string(archive->path, path))
			return archive;
	struct collection *files = collection_create(&store->spooling);

	collection_add_path(files, path);
	vec_push(&store->archives,
	         (struct shared_archive){string_copy(bytes_of(path)), fingerprint, files, 0});
	return &vec_last(&store->archives);
}

struct collection *symbol_store_archive(struct symbol_store *store, const char *path)
{
	u64 found = symbol_store_find_file(store, path);

	if (!found)
		return NULL;
	pthread_mutex_lock(&store->lock);
	struct shared_archive *archive = share_archive(store, path, found);
	struct collection *files = archive->files;

	archive->users++;
	pthread_mutex_unlock(&store->lock);
	return files;
}

void symbol_store_leave_archive(struct symbol_store *store, const struct collection *files)
{
	pthread_mutex_lock(&store->lock);
	vec_each(archive, &store->archives)
		if (archive->files == files)
			archive->users--;
	pthread_mutex_unlock(&store->lock);
}

void symbol_store_free_archives(struct symbol_store *store)
{
	size_t kept = 0;

	pthread_mutex_lock(&store->lock);
	vec_each(archive, &store->archives) {
		if (archive->users) {
			store->archives.items[kept++] = *archive;
		} else {
			collection_destroy(archive->files);
			free(archive->path);
		}
	}
	store->archives.count = kept;
	pthread_mutex_unlock(&store->lock);
}

struct symbol_file *symbol_store_download(struct symbol_store *store, const struct build_id *id,
                                          bool debug_file, struct error *why)
{
	if (!store->debuginfod)
		return NULL;
	SCOPED(memory) char *path = debuginfod_fetch(store->debuginfod, id, debug_file, why);

	/* The id stands for the contents, and the client touches its copy at each use. */
	if (store->log)
		lookup_log_add(store->log, debug_file ? LOOKUP_DEBUG_FILE : LOOKUP_EXECUTABLE,
		               bytes_of(build_id_text(id).hex), path != NULL);
	return path ? share_file(store, path, 0) : NULL;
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

bool symbol_store_disconnect(struct symbol_store *store, struct error *error)
{
	if (!store->debuginfod)
		return true;
	debuginfod_destroy(store->debuginfod);
	store->debuginfod = debuginfod_create(error);
	return store->debuginfod;
}

bool symbol_store_has_failed(const struct symbol_store *store)
{
	return store->spooling_failed ||
	       (store->debuginfod && debuginfod_failure(store->debuginfod));
}

u64 symbol_store_unpacked_bytes(const struct symbol_store *store)
{
	u64 bytes = 0;

	vec_each(file, &store->files)
		bytes += (*file)->plain.bytes.size;
	return bytes;
}

void symbol_store_damage(const struct symbol_store *store, struct notes *notes)
{
	notes_append(notes, NULL, &store->supplied->damage);
	vec_each(pin, &store->pins) {
		notes_append(notes, NULL, &pin->files->damage);
		/* A capture may well have no kernel samples, so the kernel's files are exempt. */
		if (store->has_searched && !pin->was_matched &&
		    !same_string(pin->module, KERNEL_PATH))
			notes_add(notes,
			          "the file given for %s is not used: no sampled module has that "
			          "name",
			          pin->module);
	}
	if (store->debuginfod && debuginfod_failure(store->debuginfod))
		notes_add(notes, "debuginfod: %s", debuginfod_failure(store->debuginfod));
}
