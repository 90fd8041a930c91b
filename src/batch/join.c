#include "batch/join.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/lines.h"
#include "batch/folder.h"
#include "batch/inputs.h"
#include "symbols/fingerprint.h"

#define FAILURES_NAMED 10

struct join {
	const struct batch *batch;
	const char *out_dir;
	u64 shards;
	struct manifest *manifest;
	struct numbering lists; /* the fingerprints of the lists of inputs that the shards saw */
	u64 latest_shard;       /* the one that started last */
	struct manifest_run latest;
	size_t failures; /* of the kind that is being looked for */
};

u64 find_unfinished_shard(const char *out_dir, u64 shards)
{
	for (u64 shard = 1; shard <= shards; shard++) {
		SCOPED(memory)
		char *manifest = shards > 1 ? shard_manifest_path(out_dir, shard, shards) : NULL;
		SCOPED(memory) char *journal = journal_path(out_dir, shard, shards);

		if ((manifest && access(manifest, F_OK)) || access(journal, F_OK) == 0)
			return shard;
	}
	return 0;
}

static bool add_shard(struct join *join, u64 shard)
{
	SCOPED(memory) char *path = shard_manifest_path(join->out_dir, shard, join->shards);
	const struct manifest_run *run = &join->manifest->run;

	if (!load_manifest(join->batch, path, join->manifest))
		return false;
	if (shard > 1 && run->options != join->latest.options)
		return FAIL(join->batch->error,
		            "%s: shards %" PRIu64 "/%" PRIu64 " and %" PRIu64 "/%" PRIu64
		            " were run with different options or versions; run all shards alike",
		            join->out_dir, join->latest_shard, join->shards, shard, join->shards);
	numbering_add(&join->lists, run->inputs);
	if (run->started >= join->latest.started) {
		join->latest = *run;
		join->latest_shard = shard;
	}
	return true;
}

static bool load_list(const struct join *join, u64 fingerprint, struct blob *list)
{
	SCOPED(memory) char *path = input_list_path(join->out_dir, fingerprint);
	struct error ignored;

	return (blob_open(path, list, &ignored) &&
	        fingerprint_bytes(0, list->bytes) == fingerprint) ||
	       FAIL(join->batch->error, "%s: its shards saw different inputs; run all shards again",
	            join->out_dir);
}

/* An entry whose input the latest shard did not see is left from a run on other inputs. */
static bool check_entries_are_current(const struct join *join)
{
	SCOPED(blob) struct blob list;
	SCOPED(memory) bool *was_seen = NEW_ARRAY(bool, join->manifest->entries.count + 1);

	if (!load_list(join, join->latest.inputs, &list))
		return false;
	for (struct bytes rest = list.bytes; rest.size;) {
		SCOPED(memory) char *path = string_copy(take_until(&rest, '\0'));
		u32 number = manifest_find(join->manifest, path);

		if (number != NO_ID)
			was_seen[number] = true;
	}
	for (u32 i = 0; i < join->manifest->entries.count; i++)
		if (!was_seen[i])
			return FAIL(
				join->batch->error,
				"%s: its shards are of different runs: shard %" PRIu64 "/%" PRIu64
				", the latest, did not see %s; run all shards on the same inputs",
				join->out_dir, join->latest_shard, join->shards,
				interned(&join->manifest->paths, i));
	return true;
}

static void fail_input(struct join *join, const char *path, const char *message)
{
	json_t *entry = failed_entry(path, message);

	if (join->failures++ < FAILURES_NAMED)
		batch_complain(join->batch, "failed     %s", message);
	manifest_put(join->manifest, entry);
	json_decref(entry);
}

static void add_untaken(struct join *join, const char *path)
{
	SCOPED(memory)
	char *message = string_format("%s: no shard took it, since shard %" PRIu64 "/%" PRIu64
	                              " did not see it; run all shards again",
	                              path, shard_of(path, join->shards), join->shards);

	fail_input(join, path, message);
}

static void count_unnamed_failures(struct join *join, const char *cause)
{
	if (join->failures > FAILURES_NAMED)
		batch_complain(join->batch, "failed     %zu more that %s",
		               join->failures - FAILURES_NAMED, cause);
	join->failures = 0;
}

/* An input that cannot be reached from here is taken to be as it was. */
static bool has_changed(const json_t *entry)
{
	u64 then = fingerprint_from_json(json_object_get(entry, "contents"));

	if (!then || entry_has_failed(entry))
		return false;
	u64 now = fingerprint_contents(entry_string(entry, "path"));

	return now && now != then;
}

static bool check_entry(struct join *join, json_t *entry, enum changed_inputs changed)
{
	const char *path = entry_string(entry, "path");

	if (!has_changed(entry)) {
		json_object_del(entry, "contents");
		manifest_put(join->manifest, entry);
		return true;
	}
	SCOPED(memory)
	char *message = string_format("%s: has changed since shard %" PRIu64 "/%" PRIu64
	                              " converted it; run that shard again",
	                              path, shard_of(path, join->shards), join->shards);

	if (changed == CHANGED_INPUTS_STOP_JOIN)
		return FAIL(join->batch->error, "%s", message);
	fail_input(join, path, message);
	return true;
}

static bool check_inputs_are_unchanged(struct join *join, enum changed_inputs changed)
{
	bool ok = true;

	for (size_t i = 0; ok && i < join->manifest->entries.count; i++) {
		json_t *entry = json_loads(join->manifest->entries.items[i].text, 0, NULL);

		ok = check_entry(join, entry, changed);
		json_decref(entry);
	}
	count_unnamed_failures(join, "have changed");
	return ok;
}

static bool find_untaken(struct join *join)
{
	vec_each(fingerprint, &join->lists.keys) {
		SCOPED(blob) struct blob list;

		if (!load_list(join, *fingerprint, &list))
			return false;
		for (struct bytes rest = list.bytes; rest.size;) {
			SCOPED(memory) char *path = string_copy(take_until(&rest, '\0'));

			if (manifest_find(join->manifest, path) == NO_ID)
				add_untaken(join, path);
		}
	}
	count_unnamed_failures(join, "no shard took");
	return true;
}

bool join_shards(const struct batch *batch, u64 shards, enum changed_inputs changed,
                 struct manifest *joined)
{
	struct join join = {batch, batch->options->out_dir, shards, joined};
	bool ok = true;

	for (u64 shard = 1; ok && shard <= shards; shard++)
		ok = add_shard(&join, shard);
	/* Shards that saw the same inputs have shared them out in full. */
	if (ok && join.lists.keys.count > 1)
		ok = check_entries_are_current(&join) && find_untaken(&join);
	ok = ok && check_inputs_are_unchanged(&join, changed);
	if (ok)
		delete_other_input_lists(join.out_dir, &join.lists);
	joined->run = (struct manifest_run){0};
	numbering_release(&join.lists);
	return ok;
}
