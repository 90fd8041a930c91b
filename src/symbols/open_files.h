/*
 * Counts the references of captures to symbol files, and closes the files that have none. Those
 * used most recently stay open within limits, since the next capture often needs the same ones.
 * Any thread may call.
 */
#pragma once

#include "symbols/file.h"

struct open_files {
	pthread_mutex_t lock;
	size_t most_idle_files;
	u64 most_idle_bytes;
	file_vec files;
	u64 release_count;
};

void open_files_init(struct open_files *open);
void open_files_release(struct open_files *open);

/* Before a file is opened. Adds it to `references`, the capture's list, unless it is unmanaged. */
void open_files_hold(struct open_files *open, file_vec *references, struct symbol_file *file);
/* Drops and frees a capture's list. Its own files stay open until the next call, however large. */
void open_files_drop(struct open_files *open, file_vec *references);
