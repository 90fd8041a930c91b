#include "symbols/open_files.h"

#include "base/sort.h"

#define MOST_IDLE_FILES 1024
#define MOST_IDLE_BYTES (1024 * MIB)

void open_files_init(struct open_files *open)
{
	*open = (struct open_files){PTHREAD_MUTEX_INITIALIZER, MOST_IDLE_FILES, MOST_IDLE_BYTES};
}

void open_files_release(struct open_files *open)
{
	vec_free(&open->files);
}

void open_files_hold(struct open_files *open, file_vec *references, struct symbol_file *file)
{
	if (!file->use.is_managed)
		return;
	pthread_mutex_lock(&open->lock);
	if (!file->use.is_listed)
		vec_push(&open->files, file);
	file->use.is_listed = true;
	file->use.references++;
	vec_push(references, file);
	pthread_mutex_unlock(&open->lock);
}

/* Closes idle files, the least recently used first, until the rest are within the limits. */
static void close_excess(struct open_files *open)
{
	SCOPED(vec) keyed_vec idle = {0};
	u64 bytes = 0;
	size_t kept = 0;

	for (size_t i = 0; i < open->files.count; i++) {
		const struct symbol_file *file = open->files.items[i];

		if (file->use.references)
			continue;
		vec_push(&idle, (struct keyed){file->use.last_release, i});
		bytes += file->bytes.size;
	}
	keyed_sort(idle.items, idle.count);
	for (size_t i = 0; i < idle.count && idle.items[i].key < open->release_count; i++) {
		struct symbol_file *file = open->files.items[idle.items[i].value];

		if (idle.count - i <= open->most_idle_files && bytes <= open->most_idle_bytes)
			break;
		bytes -= file->bytes.size;
		symbol_file_close(file);
		file->use.is_listed = false;
	}
	vec_each(file, &open->files)
		if ((*file)->use.is_listed)
			open->files.items[kept++] = *file;
	open->files.count = kept;
}

void open_files_drop(struct open_files *open, file_vec *references)
{
	pthread_mutex_lock(&open->lock);
	open->release_count++;
	vec_each(file, references) {
		(*file)->use.references--;
		(*file)->use.last_release = open->release_count;
	}
	close_excess(open);
	pthread_mutex_unlock(&open->lock);
	vec_free(references);
}
