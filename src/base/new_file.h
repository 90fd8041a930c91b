/*
 * A file that appears whole or not at all. It has no name while it is written, so no signal or
 * crash can leave part of it behind. Where the file system cannot do that, it has a temporary
 * name, and signals wait until that is gone.
 */
#pragma once

#include <signal.h>

#include "base/error.h"
#include "base/file_readers.h"
#include "base/text.h"

struct new_file {
	int fd;
	char *path, *temporary;
	mode_t first_mode;
	bool in_place; /* a device or a pipe */
	sigset_t signals_before;
};

/* Needs new_file_release() even if it fails. Errors do not name the file. */
bool new_file_create(const char *path, struct new_file *file, struct error *error);
/* The same for a file that is at no time open to others than `readers`. */
bool new_file_create_restricted(const char *path, struct readers readers, struct new_file *file,
                                struct error *error);
bool new_file_commit(struct new_file *file, struct error *error);
/* Discards a file that was not committed. */
void new_file_release(struct new_file *file);

/* Like mkdir -p of the folder that holds `path`. */
bool make_parent_folders(const char *path, struct error *error);
/* The path made relative, with a slash at its end and nothing that could lead out of a folder. */
void add_confined_path(struct text *text, struct bytes path);
/* To be freed. */
char *parent_folder(const char *path);
