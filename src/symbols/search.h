/* Finds the candidates for a module. coldflame-symbols(7) has the rules. */
#pragma once

#include "symbols/binding.h"
#include "symbols/store.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* Where one capture may take symbols from. */
struct search_scope {
	struct symbol_store *store;
	const struct capture *capture;
	VEC(const struct collection *) collections;
	file_vec *references; /* to the files that it has opened */
};

struct search {
	const struct search_scope *scope;
	const struct module *kernel; /* null if the capture does not map it */
	struct binding *binding;
};

/* Each adds to the binding's candidates. */
void search_binary(const struct search *search);
void search_vdso(const struct search *search);
void search_kernel(const struct search *search);
void search_kernel_module(const struct search *search, const struct binding *kernel);
void search_jit(const struct search *search);
/* After the others. */
void search_carried(const struct search *search);

/* Notes which of the files that the user gave for one module are meant for this one. */
void search_match_pins(const struct search *search);

/* What the searches share. They trace what they try, and warn of corrupt files. */
bool search_open(const struct search *search, struct symbol_file *file, enum kind kind);
/* The root folder for recorded paths: "" for this machine's, or null if none may be used. */
const char *search_root(const struct search *search);
/* Null unless there is a file, which is not opened yet. Not for paths from untrusted input. */
PRINTF_LIKE(2)
struct symbol_file *search_path(const struct search *search, const char *format, ...);
/* Likewise for any path, confined to `root`. That may be null, or "" for this machine. */
PRINTF_LIKE(3)
struct symbol_file *search_in_root(const struct search *search, const char *root,
                                   const char *format, ...);
/* Likewise for a path relative to a file's folder. It stays in the root or folder that has the
 * file. */
PRINTF_LIKE(3)
struct symbol_file *search_near(const struct search *search, const struct symbol_file *file,
                                const char *format, ...);
/* Adds the file at the path, and those with a suffix of compression, if they exist. */
void search_beside(const struct search *search, const char *folder, const char *name,
                   file_vec *files);
/* Adds the files that the user gave for the module, or for one called `alias`. */
void search_pinned(const struct search *search, const char *alias, enum kind kind, file_vec *files);
/* Adds the supplied files that have this base name; with `path`, only those under that path. */
void search_named(const struct search *search, struct bytes name, struct bytes path, enum kind kind,
                  file_vec *files);
/* Adds the supplied and cached files of this build. */
void search_by_id(const struct search *search, const struct build_id *id, enum kind kind,
                  file_vec *files);

/*
 * Makes a candidate of all ELF files with the id, looking at `known` first and then wherever
 * files are kept by id. False if there is none. Other builds among `known` count as mismatches.
 */
bool search_gather_build(const struct search *search, const struct build_id *id,
                         const file_vec *known, struct candidate *candidate);
/* Makes a candidate of a file that was found by other means than an id, and its debug file. */
bool search_complete(const struct search *search, struct symbol_file *file,
                     enum provenance provenance, struct candidate *candidate);
/* It searches later, as units are needed, so the scope must outlive it. */
struct split_dwarf *search_split_dwarf(const struct search *search,
                                       const struct candidate *candidate);
/* Unless the binding has that build already. */
void search_add(const struct search *search, struct candidate candidate);
