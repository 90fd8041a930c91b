#include "symbols/confine.h"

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

static void go_up(struct text *place, size_t root_size)
{
	while (place->count > root_size && place->items[--place->count] != '/')
		;
}

char *confine_path(const char *root, const char *path, struct notes *links)
{
	SCOPED(memory) char *pending = string_copy(bytes_of(path));
	SCOPED(text) struct text place = {0};
	struct bytes rest = bytes_of(pending);
	size_t root_size = without_final_slashes(root).size;
	unsigned link_count = 0;

	if (!*root)
		return string_copy(rest);
	text_add_bytes(&place, without_final_slashes(root));
	while (rest.size) {
		struct bytes name = take_until(&rest, '/');
		char target[PATH_MAX];
		struct stat status;

		if (!name.size || bytes_equal(name, bytes_of(".")))
			continue;
		if (bytes_equal(name, bytes_of(".."))) {
			go_up(&place, root_size);
			continue;
		}
		text_add_char(&place, '/');
		text_add_bytes(&place, name);
		if (place.count >= PATH_MAX)
			return NULL;
		if (lstat(text_string(&place), &status) || !S_ISLNK(status.st_mode))
			continue;
		if (links)
			notes_add(links, "%s", text_string(&place));
		ssize_t size = readlink(text_string(&place), target, sizeof(target));

		if (size <= 0 || ++link_count > MOST_LINKS)
			return NULL;
		go_up(&place, root_size);
		if (target[0] == '/')
			place.count = root_size;
		char *expanded = string_format("%.*s/%.*s", (int)size, target, (int)rest.size,
		                               (const char *)rest.data);

		free(pending);
		pending = expanded;
		rest = bytes_of(pending);
	}
	return string_copy(text_bytes(&place));
}

const char *path_below(const char *folder, const char *path)
{
	struct bytes prefix = without_final_slashes(folder);

	if (!bytes_equal(bytes_slice(bytes_of(path), 0, prefix.size), prefix) ||
	    path[prefix.size] != '/')
		return NULL;
	return path + prefix.size;
}
