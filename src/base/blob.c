#include "base/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

/* Above any kallsyms, and a stop for files under /proc that never end. */
#define UNSIZED_FILE_LIMIT (256 * MIB)
#define LARGEST_COPIED_FILE (128 * KIB)
#define MAPPED_BY_ONE_FAULT (64 * KIB)

int open_regular(const char *path, struct stat *status, struct error *error)
{
	/* Merely opening a device can have effects, so look first. */
	bool found = stat(path, status) == 0;
	int fd = -1;

	if (found && S_ISREG(status->st_mode)) {
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		found = fd >= 0 && fstat(fd, status) == 0;
		if (found && S_ISREG(status->st_mode))
			return fd;
	}
	error_set(error, "%s", found ? "not a regular file" : strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

bool blob_map(int fd, u64 size, struct blob *blob, struct error *error)
{
	*blob = (struct blob){0};
	if (!size)
		return true;
	if (size != (size_t)size)
		return FAIL(error, "too large for this machine's address space");
	void *memory = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (memory == MAP_FAILED)
		return FAIL(error, "cannot be mapped: %s", strerror(errno));
	*blob = (struct blob){{memory, (size_t)size}, true};
	return true;
}

static bool read_into_memory(int fd, size_t expected_size, struct blob *blob, struct error *error)
{
	struct text text = {0};

	vec_reserve(&text, expected_size + 4 * KIB);
	while (text.count < UNSIZED_FILE_LIMIT) {
		vec_reserve(&text, 4 * KIB);
		ssize_t size = read(fd, text.items + text.count, text.capacity - text.count);

		if (size == 0) {
			*blob = (struct blob){text_bytes(&text), false};
			return true;
		}
		if (size < 0 && errno != EINTR)
			break;
		text.count += (size_t)MAX(size, 0);
	}
	error_set(error, "%s", strerror(text.count < UNSIZED_FILE_LIMIT ? errno : EFBIG));
	text_release(&text);
	return false;
}

static bool map_or_copy(const char *path, u64 largest_copied, struct blob *blob,
                        struct error *error)
{
	struct stat status;
	int fd = open_regular(path, &status, error);

	*blob = (struct blob){0};
	if (fd < 0)
		return false;
	u64 size = (u64)status.st_size;
	bool ok = (size > largest_copied && blob_map(fd, size, blob, error)) ||
	          read_into_memory(fd, (size_t)MIN(size, LARGEST_COPIED_FILE), blob, error);

	close(fd);
	return ok;
}

bool blob_open(const char *path, struct blob *blob, struct error *error)
{
	return map_or_copy(path, 0, blob, error);
}

bool blob_open_briefly(const char *path, struct blob *blob, struct error *error)
{
	return map_or_copy(path, LARGEST_COPIED_FILE, blob, error);
}

void blob_release(struct blob *blob)
{
	if (blob->mapped)
		munmap((void *)blob->bytes.data, blob->bytes.size);
	else
		free((void *)blob->bytes.data);
	*blob = (struct blob){0};
}

void blob_prefer_huge_pages(const struct blob *blob)
{
	if (blob->mapped)
		madvise((void *)blob->bytes.data, blob->bytes.size, MADV_HUGEPAGE);
}

void blob_touch(struct bytes part)
{
	for (size_t at = 0; at < part.size; at += MAPPED_BY_ONE_FAULT)
		(void)*(const volatile u8 *)(part.data + at);
}

void blob_give_back(const struct blob *blob, struct bytes part)
{
	size_t lead = (uintptr_t)part.data & (size_t)(getpagesize() - 1);

	if (blob && blob->mapped && part.size)
		madvise((void *)(part.data - lead), part.size + lead, MADV_DONTNEED);
}
