#include "symbols/confine.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/text.h"

/* The kernel's limit. */
#define MOST_LINKS 40

static struct bytes without_final_slashes(const char *folder)
{
	struct bytes name = bytes_of(folder);

	while (bytes_end_with(name, "/"))
		name.size--;
	return name;
}

static void go_up(struct text *resolved, size_t root_size)
{
	while (resolved->count > root_size && resolved->items[--resolved->count] != '/')
		;
}

char *confine_path(const char *root, const char *path, struct notes *links)
{
	SCOPED(memory) char *pending = string_copy(bytes_of(path));
	SCOPED(text) struct text resolved = {0};
	struct bytes rest = bytes_of(pending);
	size_t root_size = without_final_slashes(root).size;
	unsigned link_count = 0;
	bool is_missing = false; /* so nothing below it can be a link */

	if (!*root)
		return string_copy(rest);
	text_add_bytes(&resolved, without_final_slashes(root));
	while (rest.size) {
		struct bytes name = take_until(&rest, '/');
		char target[PATH_MAX];
		struct stat status;

		if (!name.size || bytes_equal(name, bytes_of(".")))
			continue;
		if (bytes_equal(name, bytes_of(".."))) {
			go_up(&resolved, root_size);
			is_missing = false;
			continue;
		}
		text_add_char(&resolved, '/');
		text_add_bytes(&resolved, name);
		if (resolved.count >= PATH_MAX)
			return NULL;
		if (is_missing)
			continue;
		if (lstat(text_string(&resolved), &status)) {
			is_missing = errno == ENOENT || errno == ENOTDIR;
			continue;
		}
		if (!S_ISLNK(status.st_mode))
			continue;
		if (links)
			notes_add(links, "%s", text_string(&resolved));
		ssize_t size = readlink(text_string(&resolved), target, sizeof(target));

		if (size <= 0 || ++link_count > MOST_LINKS)
			return NULL;
		go_up(&resolved, root_size);
		if (target[0] == '/')
			resolved.count = root_size;
		char *expanded = string_format("%.*s/%.*s", (int)size, target, (int)rest.size,
		                               (const char *)rest.data);

		free(pending);
		pending = expanded;
		rest = bytes_of(pending);
	}
	return string_copy(text_bytes(&resolved));
}

const char *path_below(const char *folder, const char *path)
{
	struct bytes prefix = without_final_slashes(folder);

	if (!bytes_equal(bytes_slice(bytes_of(path), 0, prefix.size), prefix) ||
	    path[prefix.size] != '/')
		return NULL;
	return path + prefix.size;
}
