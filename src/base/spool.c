#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/writer.h"

static const char *spool_directory(void)
{
	const char *directory = getenv("TMPDIR");

	if (directory && *directory)
		return directory;
	/* A container may have no /tmp, or one that is read-only. */
	return access("/tmp", W_OK) == 0 ? "/tmp" : ".";
}

static int create_nameless_file(void)
{
	int fd = open(spool_directory(), O_TMPFILE | O_RDWR | O_CLOEXEC | O_EXCL, 0600);

	if (fd < 0) {
		SCOPED(memory) char *path = string_format("%s/coldflame.XXXXXX", spool_directory());

		fd = mkostemp(path, O_CLOEXEC);
		if (fd >= 0)
			unlink(path);
	}
	return fd;
}

static bool note_outcome(const struct spool *spool, bool ok)
{
	if (!ok && spool->options->has_failed)
		*spool->options->has_failed = true;
	return ok;
}

static bool append(struct spool *spool, struct bytes bytes, struct error *error)
{
	const struct spool_options *options = spool->options;

	if (bytes.size > options->limit - spool->size)
		return FAIL(error, "needs more than %" PRIu64 " bytes of temporary space; raise %s",
		            options->limit,
		            options->limit_name ? options->limit_name : "the limit");
	if (spool->fd < 0)
		spool->fd = create_nameless_file();
	if (spool->fd < 0 || !write_fully(spool->fd, bytes))
		return FAIL(error,
		            "cannot keep a temporary copy in %s: %s (TMPDIR names another place)",
		            spool_directory(), strerror(errno));
	spool->size += bytes.size;
	progress_report(spool->options->progress, "unpacking", spool->size, 0);
	return true;
}

bool spool_append(struct spool *spool, struct bytes bytes, struct error *error)
{
	return note_outcome(spool, append(spool, bytes, error));
}

bool spool_finish(struct spool *spool, struct blob *blob, struct error *error)
{
	return note_outcome(spool, blob_map(spool->fd, spool->size, blob, error));
}

void spool_release(struct spool *spool)
{
	if (spool->fd >= 0)
		close(spool->fd);
	spool->fd = -1;
}
