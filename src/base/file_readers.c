#include "base/file_readers.h"

#include <errno.h>
#include <sys/xattr.h>

/* With an access control list, the group's bits stand for users and groups that it names. */
static bool has_acl(int fd)
{
	return fgetxattr(fd, "system.posix_acl_access", NULL, 0) > 0;
}

struct readers readers_of(int fd)
{
	struct stat status;

	if (fstat(fd, &status) || has_acl(fd))
		return (struct readers){0};
	mode_t mode = status.st_mode;

	if (S_ISDIR(mode))
		return (struct readers){status.st_gid, mode & S_IXGRP, mode & S_IXOTH};
	if (S_ISREG(mode))
		return (struct readers){status.st_gid, mode & S_IRGRP, mode & S_IROTH};
	return (struct readers){0};
}

struct readers readers_in_common(struct readers a, struct readers b)
{
	if (is_everyone(a))
		return b;
	if (is_everyone(b))
		return a;
	if (a.group != b.group)
		return (struct readers){0};
	return (struct readers){a.group, a.group_reads && b.group_reads,
	                        a.others_read && b.others_read};
}

mode_t mode_for_readers(int fd, mode_t mode, struct readers readers)
{
	struct stat status;

	if (is_everyone(readers))
		return mode;
	if (fstat(fd, &status) || status.st_gid != readers.group || has_acl(fd))
		return mode & S_IRWXU;
	if (!readers.group_reads)
		mode &= ~(mode_t)S_IRWXG;
	if (!readers.others_read)
		mode &= ~(mode_t)S_IRWXO;
	return mode;
}

bool restrict_to_readers(int fd, struct readers readers, struct error *error)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return true;
	mode_t mode = status.st_mode & ACCESSPERMS, narrowed = mode_for_readers(fd, mode, readers);

	return narrowed == mode || fchmod(fd, narrowed) == 0 ||
	       FAIL(error, "cannot be made as private as the capture: %s", strerror(errno));
}
