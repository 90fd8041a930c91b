#include "batch/ledger.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/new_file.h"
#include "batch/folder.h"
#include "batch/index.h"
#include "batch/join.h"
#include "batch/merge.h"
#include "symbols/fingerprint.h"

struct ledger ledger_start(const struct batch *batch)
{
	struct ledger ledger = {batch, batch->options, .lock.fd = -1};
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	ledger.manifest.run.started = (i64)now.tv_sec * 1000000 + now.tv_nsec / 1000;
	return ledger;
}

void ledger_release(struct ledger *ledger)
{
	manifest_release(&ledger->manifest);
	batch_lock_release(&ledger->lock);
}

/* One of the batch's own files, while it is being written. */
struct state_file {
	const char *path; /* null until `file` needs releasing */
	struct new_file file;
	struct writer writer;
};

static bool state_file_create(struct state_file *file, const struct batch *batch, const char *path)
{
	if (!batch_may_replace(batch, path))
		return false;
	file->path = path;
	if (!new_file_create(path, &file->file, batch->error))
		return FAIL_ABOUT(batch->error, path);
	file->writer.fd = file->file.fd;
	return true;
}

static bool state_file_commit(struct state_file *file, const struct batch *batch)
{
	if (!writer_flush(&file->writer))
		return FAIL(batch->error, "%s: %s", file->path, strerror(file->writer.failure));
	return new_file_commit(&file->file, batch->error) || FAIL_ABOUT(batch->error, file->path);
}

static void state_file_release(struct state_file *file)
{
	if (file->path)
		new_file_release(&file->file);
	text_release(&file->writer.text);
}

/* An empty file holds nothing to lose. */
static bool holds_other_than(const char *path, bool (*is_ours)(struct bytes contents))
{
	SCOPED(blob) struct blob blob;
	struct error ignored;

	return blob_open(path, &blob, &ignored) && blob.bytes.size && !is_ours(blob.bytes);
}

/* So that a run which could not publish its results fails before the work. */
static bool check_destinations(const struct ledger *ledger)
{
	const struct batch *batch = ledger->batch;
	SCOPED(memory) char *manifest = joined_manifest_path(ledger->options->out_dir);
	SCOPED(memory) char *index = index_path(ledger->options->out_dir);
	const char *foreign = NULL;

	if (!manifest_version_is_known(manifest_version_at(manifest), batch->error))
		return FAIL_ABOUT(batch->error, manifest);
	if (!batch_may_replace(batch, manifest) || !batch_may_replace(batch, index))
		return false;
	if (holds_other_than(manifest, is_manifest))
		foreign = manifest;
	else if (holds_other_than(index, is_index_page))
		foreign = index;
	if (foreign)
		return FAIL_WITH(batch->error, ADVICE_OTHER_OUT_DIR,
		                 "%s: no batch wrote it, and it will not be overwritten; move it",
		                 foreign);
	return !ledger->options->merge || batch_may_replace(batch, ledger->options->merge);
}

static bool save_bytes(const struct batch *batch, const char *path, struct bytes bytes)
{
	SCOPED(state_file) struct state_file file = {0};

	if (!make_parent_folders(path, batch->error) || !state_file_create(&file, batch, path))
		return false;
	text_add_bytes(&file.writer.text, bytes);
	return state_file_commit(&file, batch);
}

static bool mark_as_started(const struct ledger *ledger, struct bytes all_paths)
{
	const struct batch_options *options = ledger->options;
	SCOPED(memory)
	char *journal = journal_path(options->out_dir, options->shard, options->shards);
	SCOPED(memory) char *list = input_list_path(options->out_dir, ledger->manifest.run.inputs);

	if (!save_bytes(ledger->batch, journal, bytes_of("")))
		return false;
	delete_other_splits(ledger->batch, options->shards);
	if (options->shards == 1) {
		delete_other_input_lists(options->out_dir, &(struct numbering){0});
		return true;
	}
	return access(list, F_OK) == 0 || save_bytes(ledger->batch, list, all_paths);
}

bool ledger_open(struct ledger *ledger, const struct batch_inputs *inputs, u64 options_fingerprint)
{
	const struct batch_options *options = ledger->options;
	struct manifest_run *run = &ledger->manifest.run;

	run->options = fingerprint_number(options_fingerprint, options->shards);
	run->inputs = fingerprint_bytes(0, text_bytes(&inputs->all_paths));
	vec_each(file, &inputs->found.passed_over)
		if (shard_of(file->path, options->shards) == options->shard)
			manifest_pass_over(&ledger->manifest, file->path, file->reason);
	if (!check_destinations(ledger) || !batch_lock_open(&ledger->lock, ledger->batch))
		return false;
	batch_lock_manifests(&ledger->lock);
	bool ok = batch_lock_shard(&ledger->lock, ledger->batch, run->options) &&
	          mark_as_started(ledger, text_bytes(&inputs->all_paths));

	batch_unlock_manifests(&ledger->lock);
	return ok;
}

void ledger_withdraw(struct ledger *ledger)
{
	delete_joined_manifest(ledger->batch);
}

static bool save(const struct batch *batch, const char *path, const struct manifest *manifest,
                 void (*write)(const struct manifest *manifest, struct writer *writer))
{
	SCOPED(state_file) struct state_file file = {0};

	if (!state_file_create(&file, batch, path))
		return false;
	write(manifest, &file.writer);
	return state_file_commit(&file, batch);
}

static bool publish(const struct ledger *ledger, const struct manifest *manifest)
{
	SCOPED(memory) char *path = joined_manifest_path(ledger->options->out_dir);
	SCOPED(memory) char *index = index_path(ledger->options->out_dir);

	if (!save(ledger->batch, path, manifest, write_manifest) ||
	    !save(ledger->batch, index, manifest, write_index))
		return false;
	/* The merged profile must not replace them. */
	batch_protect(ledger->batch, path);
	batch_protect(ledger->batch, index);
	return true;
}

static bool merge_if_asked(const struct ledger *ledger, const struct manifest *manifest)
{
	return !ledger->options->merge || batch_merge(ledger->batch, manifest);
}

/* That the others cannot be joined yet is no failure of this shard. */
static bool join_if_last(struct ledger *ledger)
{
	const struct batch_options *options = ledger->options;
	const struct batch *batch = ledger->batch;
	SCOPED(manifest) struct manifest joined = {0};

	if (find_unfinished_shard(options->out_dir, options->shards) == 0) {
		if (join_shards(batch, options->shards, CHANGED_INPUTS_STOP_JOIN, &joined))
			return publish(ledger, &joined) && merge_if_asked(ledger, &joined);
		batch_note(batch, "note: not joined yet: %s", batch->error->message);
	}
	ledger_withdraw(ledger);
	return true;
}

bool ledger_close(struct ledger *ledger)
{
	const struct batch_options *options = ledger->options;
	bool is_sharded = options->shards > 1;
	SCOPED(memory)
	char *own = shard_manifest_path(options->out_dir, options->shard, options->shards);
	SCOPED(memory)
	char *journal = journal_path(options->out_dir, options->shard, options->shards);

	/* Only shards need it, and without it equal runs give equal manifests. */
	if (!is_sharded)
		ledger->manifest.run = (struct manifest_run){0};
	batch_lock_manifests(&ledger->lock);
	bool is_saved = is_sharded ? save(ledger->batch, own, &ledger->manifest, write_manifest)
	                           : publish(ledger, &ledger->manifest);

	if (!is_saved)
		return false;
	unlink(journal);
	return is_sharded ? join_if_last(ledger) : merge_if_asked(ledger, &ledger->manifest);
}

bool ledger_join(struct ledger *ledger)
{
	const char *out_dir = ledger->options->out_dir;
	const struct batch *batch = ledger->batch;
	SCOPED(memory) char *whole = joined_manifest_path(out_dir);

	/* A mistyped folder is not created. */
	if (access(out_dir, F_OK) == 0 &&
	    !(check_destinations(ledger) && batch_lock_open(&ledger->lock, batch)))
		return false;
	batch_lock_manifests(&ledger->lock);
	u64 shards = latest_split(out_dir), unfinished = find_unfinished_shard(out_dir, shards);

	if (unfinished)
		return FAIL(batch->error, "%s: shard %" PRIu64 "/%" PRIu64 " has not finished",
		            out_dir, unfinished, shards);
	bool is_loaded =
		shards > 1 ? join_shards(batch, shards, CHANGED_INPUTS_FAIL, &ledger->manifest)
			   : load_manifest(batch, whole, &ledger->manifest);

	if (!is_loaded)
		return false;
	if (manifest_failures(&ledger->manifest))
		batch_complain(batch, "%s: %zu of %zu inputs failed; manifest.json says why",
		               out_dir, manifest_failures(&ledger->manifest),
		               ledger->manifest.entries.count);
	return publish(ledger, &ledger->manifest) && merge_if_asked(ledger, &ledger->manifest);
}
