#include "cli/batch_ledger.h"

#include <inttypes.h>
#include <unistd.h>

#include "batch/index.h"
#include "cli/batch_folder.h"
#include "cli/batch_join.h"
#include "cli/batch_merge.h"
#include "cli/output.h"
#include "symbols/fingerprint.h"

struct ledger ledger_start(struct session *session)
{
	struct ledger ledger = {session, &session->settings->batch, .lock.fd = -1};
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

/* So that a run which could not publish its results fails before the work. */
static bool check_destinations(const struct ledger *ledger)
{
	struct session *session = ledger->session;
	SCOPED(memory) char *manifest = joined_manifest_path(ledger->options->out_dir);
	SCOPED(memory) char *index = index_path(ledger->options->out_dir);

	if (!manifest_version_is_known(manifest_version_at(manifest), &session->error))
		return FAIL_ABOUT(&session->error, manifest);
	return output_is_safe(session, manifest) && output_is_safe(session, index) &&
	       (!ledger->options->merge || output_is_safe(session, ledger->options->merge));
}

static bool save_bytes(struct session *session, const char *path, struct bytes bytes)
{
	SCOPED(output) struct output output = {0};

	if (!make_parent_folders(path, &session->error) ||
	    !output_open_path(session, path, &output))
		return false;
	text_add_bytes(&output.writer.text, bytes);
	return output_commit(session, &output);
}

static bool mark_as_started(const struct ledger *ledger, struct bytes all_paths)
{
	const struct batch_options *options = ledger->options;
	SCOPED(memory)
	char *journal = journal_path(options->out_dir, options->shard, options->shards);
	SCOPED(memory) char *list = input_list_path(options->out_dir, ledger->manifest.run.inputs);

	if (!save_bytes(ledger->session, journal, bytes_of("")))
		return false;
	delete_other_splits(ledger->session, options->shards);
	if (options->shards == 1) {
		delete_other_input_lists(options->out_dir, &(struct numbering){0});
		return true;
	}
	return access(list, F_OK) == 0 || save_bytes(ledger->session, list, all_paths);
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
	if (!check_destinations(ledger) || !batch_lock_open(&ledger->lock, ledger->session))
		return false;
	batch_lock_manifests(&ledger->lock);
	bool ok = batch_lock_shard(&ledger->lock, ledger->session, run->options) &&
	          mark_as_started(ledger, text_bytes(&inputs->all_paths));

	batch_unlock_manifests(&ledger->lock);
	return ok;
}

void ledger_withdraw(struct ledger *ledger)
{
	delete_joined_manifest(ledger->session);
}

static bool save(struct session *session, const char *path, const struct manifest *manifest,
                 void (*write)(const struct manifest *manifest, struct writer *writer))
{
	SCOPED(output) struct output output = {0};

	if (!output_open_path(session, path, &output))
		return false;
	write(manifest, &output.writer);
	return output_commit(session, &output);
}

static bool publish(const struct ledger *ledger, const struct manifest *manifest)
{
	SCOPED(memory) char *path = joined_manifest_path(ledger->options->out_dir);
	SCOPED(memory) char *index = index_path(ledger->options->out_dir);

	if (!save(ledger->session, path, manifest, write_manifest) ||
	    !save(ledger->session, index, manifest, write_index))
		return false;
	/* From --merge. */
	output_protect(ledger->session, path);
	output_protect(ledger->session, index);
	return true;
}

static bool merge_if_asked(const struct ledger *ledger, const struct manifest *manifest)
{
	return !ledger->options->merge || batch_merge(ledger->session, manifest);
}

/* That the others cannot be joined yet is no failure of this shard. */
static bool join_if_last(struct ledger *ledger)
{
	const struct batch_options *options = ledger->options;
	struct session *session = ledger->session;
	SCOPED(manifest) struct manifest joined = {0};

	if (find_unfinished_shard(options->out_dir, options->shards) == 0) {
		if (join_shards(session, options->shards, &joined))
			return publish(ledger, &joined) && merge_if_asked(ledger, &joined);
		say_note(&session->messages, "note: not joined yet: %s", session->error.message);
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
	if (!(is_sharded ? save(ledger->session, own, &ledger->manifest, write_manifest)
	                 : publish(ledger, &ledger->manifest)))
		return false;
	unlink(journal);
	return is_sharded ? join_if_last(ledger) : merge_if_asked(ledger, &ledger->manifest);
}

bool ledger_join(struct ledger *ledger)
{
	const char *out_dir = ledger->options->out_dir;
	struct session *session = ledger->session;
	SCOPED(memory) char *whole = joined_manifest_path(out_dir);

	/* A mistyped folder is not created. */
	if (access(out_dir, F_OK) == 0 &&
	    !(check_destinations(ledger) && batch_lock_open(&ledger->lock, session)))
		return false;
	batch_lock_manifests(&ledger->lock);
	u64 shards = latest_split(out_dir), unfinished = find_unfinished_shard(out_dir, shards);

	if (unfinished)
		return FAIL(&session->error, "%s: shard %" PRIu64 "/%" PRIu64 " has not finished",
		            out_dir, unfinished, shards);
	if (!(shards > 1 ? join_shards(session, shards, &ledger->manifest)
	                 : load_manifest(session, whole, &ledger->manifest)))
		return false;
	if (manifest_failures(&ledger->manifest))
		say_error(&session->messages,
		          "%s: %zu of %zu inputs failed; manifest.json says why", out_dir,
		          manifest_failures(&ledger->manifest), ledger->manifest.entries.count);
	return publish(ledger, &ledger->manifest) && merge_if_asked(ledger, &ledger->manifest);
}
