/* Where a run may look for symbols, and every file that it has opened. Any thread may call. */
#pragma once

#include "symbols/collection.h"
#include "symbols/open_files.h"

/* A kallsyms with this name is a guest's, and never the host's. */
#define GUEST_KALLSYMS_NAME "guest.kallsyms"

struct symbol_options {
	string_vec paths; /* each a path, or MODULE=FILE */
	const char *buildid_dir, *symfs, *kallsyms, *vmlinux, *guest_kallsyms;
	bool use_host, use_debuginfod;
	const char *spool_limit_name; /* for messages */
};

/* Whether they name any place to look, besides those that are always searched. */
static inline bool symbol_options_name_a_place(const struct symbol_options *options)
{
	return options->paths.count || options->buildid_dir || options->symfs ||
	       options->kallsyms || options->vmlinux || options->guest_kallsyms ||
	       options->use_debuginfod;
}

/* A file that the user gave for one module. */
struct pin {
	const char *module;
	struct collection *files;
	_Atomic bool was_matched;
};

/* An archive beside a capture. */
struct shared_archive {
	char *path;
	u64 fingerprint;
	struct collection *files;
	unsigned users;
};

struct symbol_store {
	const struct symbol_options *options;
	struct spool_options spooling;
	struct collection *supplied;
	VEC(struct pin) pins;
	char *default_cache; /* null if it is not to be used */

	pthread_mutex_t lock;
	struct interner file_keys, pinned_modules;
	VEC(struct symbol_file *) files;
	VEC(struct shared_archive) archives;
	struct debuginfod *debuginfod;
	struct symbol_file *own_vdso;
	struct open_files open_files;
	_Atomic u64 boot_fingerprint; /* 0 until it is needed */

	struct lookup_log *log; /* null unless lookups are being logged */
	_Atomic bool spooling_failed, has_searched;
};

/* Fails if something that the options name does not exist. */
struct symbol_store *symbol_store_create(const struct symbol_options *options, u64 spool_limit,
                                         struct error *error);
void symbol_store_destroy(struct symbol_store *store);

/* Not opened yet. Null unless the path is a regular file. */
struct symbol_file *symbol_store_file(struct symbol_store *store, const char *path);
/* Null unless the path is a regular file. It stays until symbol_store_leave_archive(). */
struct collection *symbol_store_archive(struct symbol_store *store, const char *path);
void symbol_store_leave_archive(struct symbol_store *store, const struct collection *files);
/* Frees the archives that all their users have left. */
void symbol_store_free_archives(struct symbol_store *store);
/* Null unless debuginfod is in use and a server has it; `why` then says what happened. */
struct symbol_file *symbol_store_download(struct symbol_store *store, const struct build_id *id,
                                          bool debug_file, struct error *why);
/* The one that the running kernel gave this process, or null. */
struct symbol_file *symbol_store_own_vdso(struct symbol_store *store);

/* Closes the connections to debuginfod servers, which forked processes must not share. */
bool symbol_store_disconnect(struct symbol_store *store, struct error *error);
/* Whether something could not be unpacked or fetched, which another attempt might change. */
bool symbol_store_has_failed(const struct symbol_store *store);

/* The temporary space that the files from symbol_store_file() take. No search may be running. */
u64 symbol_store_unpacked_bytes(const struct symbol_store *store);

/* What could not be read of the paths in the options, and which of them had no effect. */
void symbol_store_damage(const struct symbol_store *store, struct notes *notes);
