/* Where a run may look for symbols, and every file that it has opened. Any thread may call. */
#pragma once

#include "symbols/collection.h"

struct symbol_options {
	string_vec paths; /* each a path, or MODULE=FILE */
	const char *buildid_dir, *symfs, *kallsyms, *vmlinux;
	bool use_host, use_debuginfod;
};

/* A file that the user gave for one module. */
struct pin {
	const char *module;
	struct collection *files;
};

struct symbol_store {
	const struct symbol_options *options;
	struct spool_options spooling;
	struct collection *supplied;
	VEC(struct pin) pins;
	char *default_cache; /* null if it is not to be used */

	pthread_mutex_t lock;
	struct interner file_paths, collection_paths, pinned_modules;
	VEC(struct symbol_file *) files;
	VEC(struct collection *) collections;
	struct debuginfod *debuginfod;
	struct symbol_file *own_vdso;
};

/* Fails if something that the options name does not exist. */
struct symbol_store *symbol_store_create(const struct symbol_options *options, u64 spool_limit,
                                         struct error *error);
void symbol_store_destroy(struct symbol_store *store);

/* Not opened yet. Null unless the path is a regular file. */
struct symbol_file *symbol_store_file(struct symbol_store *store, const char *path);
/* Null unless the path is a regular file. */
struct collection *symbol_store_archive(struct symbol_store *store, const char *path);
/* Null unless --debuginfod was given and a server has it; `why` then says what happened. */
struct symbol_file *symbol_store_download(struct symbol_store *store, const struct build_id *id,
                                          bool debug_file, struct error *why);
/* The one that the running kernel gave this process, or null. */
struct symbol_file *symbol_store_own_vdso(struct symbol_store *store);

/* What could not be read of the paths in the options. */
void symbol_store_damage(const struct symbol_store *store, struct notes *notes);
