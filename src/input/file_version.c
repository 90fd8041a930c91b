#include "input/file_version.h"

#include <unistd.h>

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

struct file_version file_version_of(int fd, const struct stat *status)
{
	return (struct file_version){*status, hash_ends(fd, status->st_size)};
}

bool file_was_rewritten(int fd, const struct file_version *version)
{
	const struct stat *then = &version->status;
	struct stat now;

	if (fstat(fd, &now))
		return true;
	/* The mapping still holds the file that had this name. */
	if (now.st_dev != then->st_dev || now.st_ino != then->st_ino)
		return false;
	if (now.st_size < then->st_size || hash_ends(fd, then->st_size) != version->hash_of_ends)
		return true;
	return now.st_size == then->st_size && (now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
	                                        now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}
