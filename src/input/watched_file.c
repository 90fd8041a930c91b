#include "input/watched_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/blob.h"
#include "base/index.h"

#define END_BYTES 4096

static u64 hash_ends(int fd, off_t size)
{
	u8 ends[2 * END_BYTES] = {0};
	off_t length = MIN(size, END_BYTES);

	if (pread(fd, ends, (size_t)length, 0) < 0 ||
	    pread(fd, ends + END_BYTES, (size_t)length, size - length) < 0)
		return 0;
	return hash_bytes((struct bytes){ends, sizeof(ends)});
}

struct watched_file watch_file(int fd, const struct stat *status, const char *path)
{
	struct watched_file file = {-1, NULL, *status, hash_ends(fd, status->st_size)};

	if (path)
		file.path = string_copy(bytes_of(path));
	else
		file.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return file;
}

void watched_file_release(struct watched_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	free(file->path);
}

static bool differs(int fd, const struct watched_file *file)
{
	const struct stat *then = &file->status;
	struct stat now;

	if (fstat(fd, &now))
		return true;
	/* The mapping still holds the file that had this name. */
	if (now.st_dev != then->st_dev || now.st_ino != then->st_ino)
		return false;
	if (now.st_size < then->st_size || hash_ends(fd, then->st_size) != file->hash_of_ends)
		return true;
	return now.st_size == then->st_size && (now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
	                                        now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool watched_file_was_rewritten(const struct watched_file *file)
{
	struct stat status;
	struct error ignored;

	if (!file->path)
		return file->fd >= 0 && differs(file->fd, file);
	int fd = open_regular(file->path, &status, &ignored);

	if (fd < 0)
		return false;
	bool rewritten = differs(fd, file);

	close(fd);
	return rewritten;
}
