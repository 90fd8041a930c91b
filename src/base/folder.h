/* Lists a folder or walks the tree below it, in the bytewise order of the names. */
#pragma once

#include <sys/stat.h>

#include "base/types.h"

enum entry_kind {
	ENTRY_FILE, /* or a FIFO, socket or device */
	ENTRY_FOLDER,
	ENTRY_UNREACHABLE,     /* stat() failed, as it does on a link that leads nowhere */
	ENTRY_UNLISTED_FOLDER, /* met a second time, because it could not be entered */
};

struct folder_entry {
	const char *path;
	unsigned depth; /* 0 for the path at which the walk starts */
	bool is_link;
	/* These are of what a link leads to. */
	enum entry_kind kind;
	struct stat status;
	int failure; /* errno, for the two kinds that are failures */
};

/* For a folder or a link to one, returns whether to enter it. Otherwise the result is ignored. */
typedef bool folder_visitor(void *context, const struct folder_entry *entry);

/*
 * Visits the path, whatever it is, and then what is in it. No folder is entered from within itself,
 * nor one whose depth is LIMIT_DIRECTORY_DEPTH.
 */
void folder_walk(const char *path, folder_visitor *visit, void *context);

/* Calls `visit` with the path of each name in the folder but . and .. */
bool directory_each(const char *path, void (*visit)(void *context, const char *path),
                    void *context);
