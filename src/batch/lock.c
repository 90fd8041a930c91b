#include "batch/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/new_file.h"
#include "batch/search.h"

/*
 * The file stays empty. One byte stands for the manifests, one for each shard, and one for each
 * fingerprint, which all shards that have it share. All lie within the 31 bits that any server has.
 */
#define MANIFESTS_BYTE 0
#define FIRST_SHARD_BYTE 1
#define SHARD_BYTES (1 << 29)
#define FIRST_FINGERPRINT_BYTE (1 << 30)
#define FINGERPRINT_BYTES (1 << 29)

static struct flock range(short type, off_t start, off_t size)
{
	return (struct flock){
		.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
}

static bool change(const struct batch_lock *lock, int command, short type, off_t byte)
{
	struct flock one_byte = range(type, byte, 1);

	return fcntl(lock->fd, command, &one_byte) == 0;
}

static bool is_held(const struct batch_lock *lock, off_t start, off_t end)
{
	struct flock query = range(F_WRLCK, start, end - start);

	return start < end && fcntl(lock->fd, F_GETLK, &query) == 0 && query.l_type != F_UNLCK;
}

bool batch_lock_open(struct batch_lock *lock, const struct batch *batch)
{
	const char *folder = batch->options->out_dir;
	SCOPED(memory) char *path = string_format("%s/" BATCH_STATE_FOLDER "/lock", folder);

	lock->fd = -1;
	if (!make_parent_folders(path, batch->error))
		return false;
	lock->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
	if (lock->fd < 0)
		return FAIL(batch->error, "%s: %s", path, strerror(errno));
	if (!change(lock, F_SETLKW, F_WRLCK, MANIFESTS_BYTE)) {
		batch_note(batch,
		           "warning: %s: cannot be locked (%s), so run no other batch into it "
		           "meanwhile",
		           folder, strerror(errno));
		batch_lock_release(lock);
	}
	batch_unlock_manifests(lock);
	return true;
}

void batch_lock_release(struct batch_lock *lock)
{
	if (lock->fd >= 0)
		close(lock->fd);
	lock->fd = -1;
}

void batch_lock_manifests(const struct batch_lock *lock)
{
	if (lock->fd >= 0)
		change(lock, F_SETLKW, F_WRLCK, MANIFESTS_BYTE);
}

void batch_unlock_manifests(const struct batch_lock *lock)
{
	if (lock->fd >= 0)
		change(lock, F_SETLK, F_UNLCK, MANIFESTS_BYTE);
}

bool batch_lock_shard(const struct batch_lock *lock, const struct batch *batch, u64 fingerprint)
{
	const struct batch_options *options = batch->options;
	off_t shard = FIRST_SHARD_BYTE + (off_t)(options->shard % SHARD_BYTES);
	off_t own = FIRST_FINGERPRINT_BYTE + (off_t)(fingerprint % FINGERPRINT_BYTES);

	if (lock->fd < 0)
		return true;
	if (is_held(lock, FIRST_FINGERPRINT_BYTE, own) ||
	    is_held(lock, own + 1, FIRST_FINGERPRINT_BYTE + FINGERPRINT_BYTES) ||
	    !change(lock, F_SETLK, F_WRLCK, shard) || !change(lock, F_SETLK, F_RDLCK, own))
		return FAIL_WITH(batch->error, ADVICE_OTHER_OUT_DIR,
		                 "%s: another batch is writing there; wait for it to end",
		                 options->out_dir);
	return true;
}
