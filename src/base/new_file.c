#include "base/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"

#define NAMES_TRIED 1000
/* Leaves room for a suffix. */
#define LONGEST_COMPONENT 200

char *parent_folder(const char *path)
{
	SCOPED(memory) char *copy = string_copy(bytes_of(path));

	return string_copy(bytes_of(dirname(copy)));
}

void add_confined_path(struct text *text, struct bytes path)
{
	while (path.size) {
		struct bytes component = take_until(&path, '/');

		if (!component.size || bytes_equal(component, bytes_of(".")))
			continue;
		text_add_bytes(text, bytes_equal(component, bytes_of(".."))
		                             ? bytes_of("__")
		                             : bytes_slice(component, 0, LONGEST_COMPONENT));
		text_add_char(text, '/');
	}
}

bool make_parent_folders(const char *path, struct error *error)
{
	SCOPED(memory) char *parent = parent_folder(path);

	if (!ends_with(path, "/") && access(parent, F_OK) == 0)
		return true;
	for (size_t size = 1; size < strlen(path); size++) {
		if (path[size] != '/')
			continue;
		SCOPED(memory) char *prefix = string_copy(bytes_slice(bytes_of(path), 0, size));

		if (mkdir(prefix, 0777) && errno != EEXIST)
			return FAIL(error, "cannot make the folder %s: %s", prefix,
			            strerror(errno));
	}
	return true;
}

static int create_named(struct new_file *file, const char *name)
{
	file->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->first_mode);
	return file->fd < 0 ? -1 : 0;
}

static bool create_nameless(struct new_file *file)
{
	SCOPED(memory) char *folder = parent_folder(file->path);

	/* It could not be given a name later without /proc. */
	if (access("/proc/self/fd", F_OK))
		return false;
	file->fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, file->first_mode);
	return file->fd >= 0;
}

static int link_nameless(struct new_file *file, const char *name)
{
	SCOPED(memory) char *self = string_format("/proc/self/fd/%d", file->fd);

	return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static bool take_temporary_name(struct new_file *file,
                                int (*take)(struct new_file *file, const char *name))
{
	SCOPED(memory) char *folder = parent_folder(file->path);
	sigset_t interrupts;

	sigemptyset(&interrupts);
	sigaddset(&interrupts, SIGINT);
	sigaddset(&interrupts, SIGTERM);
	sigaddset(&interrupts, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &interrupts, NULL);
	for (int attempt = 0; attempt < NAMES_TRIED; attempt++) {
		char *name = string_format("%s/.coldflame-%d-%d", folder, (int)getpid(), attempt);
		int failure = take(file, name) ? errno : 0;

		if (!failure) {
			file->temporary = name;
			return true;
		}
		free(name);
		errno = failure;
		if (failure != EEXIST)
			break;
	}
	return false;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(S_IRWXG | S_IRWXO);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

bool new_file_create(const char *path, struct new_file *file, struct error *error)
{
	return new_file_create_restricted(path, EVERY_READER, file, error);
}

bool new_file_create_restricted(const char *path, struct readers readers, struct new_file *file,
                                struct error *error)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	bool sets_mode = exists || !is_everyone(readers);
	char *resolved = exists ? realpath(path, NULL) : NULL;

	*file = (struct new_file){.fd = -1,
	                          .first_mode = sets_mode ? S_IRUSR | S_IWUSR : DEFFILEMODE};
	file->path = resolved ? resolved : string_copy(bytes_of(path));
	pthread_sigmask(SIG_BLOCK, NULL, &file->signals_before);
	file->in_place = exists && (!S_ISREG(status.st_mode) || starts_with(path, "/dev/std") ||
	                            starts_with(path, "/dev/fd/"));
	if (file->in_place)
		file->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
	else if (!create_nameless(file))
		take_temporary_name(file, create_named);
	if (file->fd < 0)
		return FAIL(error, "%s", strerror(errno));
	if (file->in_place)
		return restrict_to_readers(file->fd, readers, error);
	if (sets_mode) {
		mode_t mode = exists ? status.st_mode & ACCESSPERMS : mode_of_new_files();

		/* A file system that has no modes refuses, which is no reason to fail. */
		fchmod(file->fd, mode_for_readers(file->fd, mode, readers));
	}
	return true;
}

bool new_file_commit(struct new_file *file, struct error *error)
{
	if (file->in_place || (!file->temporary && link_nameless(file, file->path) == 0))
		return true;
	/* A network file system reports a full disk only on closing. */
	if ((!file->temporary && !take_temporary_name(file, link_nameless)) ||
	    close(dup(file->fd)) || rename(file->temporary, file->path))
		return FAIL(error, "%s", strerror(errno));
	free(file->temporary);
	file->temporary = NULL;
	return true;
}

void new_file_release(struct new_file *file)
{
	if (file->temporary)
		unlink(file->temporary);
	if (file->fd >= 0)
		close(file->fd);
	free(file->temporary);
	free(file->path);
	pthread_sigmask(SIG_SETMASK, &file->signals_before, NULL);
}
