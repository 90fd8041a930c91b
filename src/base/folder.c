#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>

#include "base/alloc.h"
#include "base/limits.h"

static int compare_nodes(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static struct folder_entry entry_of(const FTSENT *node)
{
	struct folder_entry entry = {
		.path = node->fts_path,
		.depth = (unsigned)node->fts_level,
		.is_link = node->fts_info == FTS_SL,
		.kind = ENTRY_UNREACHABLE,
		.failure = node->fts_errno,
	};

	if (node->fts_info == FTS_NS)
		return entry;
	entry.status = *node->fts_statp;
	if (node->fts_info == FTS_DNR || node->fts_info == FTS_ERR)
		entry.kind = ENTRY_UNLISTED_FOLDER;
	else if (entry.is_link && stat(entry.path, &entry.status))
		entry.failure = errno;
	else
		entry.kind = S_ISDIR(entry.status.st_mode) ? ENTRY_FOLDER : ENTRY_FILE;
	return entry;
}

void folder_walk(const char *path, folder_visitor *visit, void *context)
{
	/* Without FTS_NOCHDIR, fts would change the working directory under other threads. */
	FTS *tree =
		fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_nodes);

	if (!tree) {
		visit(context,
		      &(struct folder_entry){path, .kind = ENTRY_UNREACHABLE, .failure = errno});
		return;
	}
	for (FTSENT *node; (node = fts_read(tree));) {
		/* fts returns a link again after following it, and a folder after its contents. */
		bool was_visited = node->fts_number;

		if (was_visited && node->fts_info != FTS_DNR && node->fts_info != FTS_ERR)
			continue;
		node->fts_number = true;
		struct folder_entry entry = entry_of(node);
		bool enters = visit(context, &entry) && entry.depth < LIMIT_DIRECTORY_DEPTH;

		if (entry.kind != ENTRY_FOLDER)
			continue;
		if (!enters)
			fts_set(tree, node, FTS_SKIP);
		else if (entry.is_link)
			fts_set(tree, node, FTS_FOLLOW);
	}
	fts_close(tree);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

bool directory_each(const char *path, void (*visit)(void *context, const char *path), void *context)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, compare_entries);

	if (count < 0)
		return false;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		SCOPED(memory)
		char *child = string_format("%s%s%s", path, ends_with(path, "/") ? "" : "/", name);

		if (!same_string(name, ".") && !same_string(name, ".."))
			visit(context, child);
		free(entries[i]);
	}
	free(entries);
	return true;
}
