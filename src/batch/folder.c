#include "batch/folder.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/lines.h"
#include "batch/index.h"
#include "batch/search.h"

#define INPUT_LISTS BATCH_STATE_FOLDER "/inputs"

char *joined_manifest_path(const char *out_dir)
{
	return string_format("%s/manifest.json", out_dir);
}

char *index_path(const char *out_dir)
{
	return string_format("%s/index.html", out_dir);
}

char *shard_manifest_path(const char *out_dir, u64 shard, u64 shards)
{
	return string_format("%s/manifest-%" PRIu64 "-of-%" PRIu64 ".json", out_dir, shard, shards);
}

char *journal_path(const char *out_dir, u64 shard, u64 shards)
{
	return string_format("%s/.journal-%" PRIu64 "-of-%" PRIu64, out_dir, shard, shards);
}

char *input_list_path(const char *out_dir, u64 fingerprint)
{
	return string_format("%s/" INPUT_LISTS "/%016" PRIx64, out_dir, fingerprint);
}

bool load_manifest(const struct batch *batch, const char *path, struct manifest *manifest)
{
	SCOPED(blob) struct blob blob;

	return (blob_open(path, &blob, batch->error) &&
	        manifest_read(manifest, blob.bytes, batch->error)) ||
	       FAIL_ABOUT(batch->error, path);
}

json_int_t manifest_version_at(const char *path)
{
	SCOPED(blob) struct blob blob;
	struct error ignored;

	return blob_open(path, &blob, &ignored) ? manifest_version(blob.bytes) : 0;
}

/* N for a name of the form PREFIX-I-of-N and then the suffix, else 0. */
static u64 split_in_name(const char *path, const char *prefix, const char *suffix)
{
	struct bytes rest = bytes_of(path_base(path));
	u64 shard, shards;

	if (!bytes_equal(take_until(&rest, '-'), bytes_of(prefix)) ||
	    !take_decimal(&rest, &shard) || !bytes_start_with(rest, "-of-"))
		return 0;
	rest = bytes_from(rest, strlen("-of-"));
	return take_decimal(&rest, &shards) && bytes_equal(rest, bytes_of(suffix)) ? shards : 0;
}

static u64 split_of(const char *path)
{
	return MAX(split_in_name(path, "manifest", ".json"), split_in_name(path, ".journal", ""));
}

struct latest {
	u64 shards;
	double time;
};

/* Version 1 left the manifests of earlier splits in place. */
static void find_latest(void *context, const char *path)
{
	struct latest *latest = context;
	u64 shards = split_of(path);
	struct stat status;

	if (!shards || stat(path, &status))
		return;
	double time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;

	if (time >= latest->time)
		*latest = (struct latest){shards, time};
}

u64 latest_split(const char *out_dir)
{
	struct latest latest = {.shards = 1};

	directory_each(out_dir, find_latest, &latest);
	return latest.shards;
}

static void delete_unless_protected(const struct batch *batch, const char *path)
{
	if (batch_may_replace(batch, path))
		unlink(path);
}

struct kept_split {
	const struct batch *batch;
	u64 shards;
};

static void delete_if_of_other_split(void *context, const char *path)
{
	const struct kept_split *kept = context;
	u64 shards = split_of(path);

	if (shards && shards != kept->shards &&
	    (!ends_with(path, ".json") || manifest_version_at(path)))
		delete_unless_protected(kept->batch, path);
}

void delete_other_splits(const struct batch *batch, u64 shards)
{
	directory_each(batch->options->out_dir, delete_if_of_other_split,
	               &(struct kept_split){batch, shards});
}

void delete_joined_manifest(const struct batch *batch)
{
	const char *out_dir = batch->options->out_dir;
	SCOPED(memory) char *manifest = joined_manifest_path(out_dir), *index = index_path(out_dir);
	SCOPED(blob) struct blob page;
	struct error ignored;

	if (blob_open(index, &page, &ignored) && is_index_page(page.bytes))
		delete_unless_protected(batch, index);
	if (manifest_version_at(manifest))
		delete_unless_protected(batch, manifest);
}

static void delete_unless_kept(void *kept, const char *path)
{
	struct bytes name = bytes_of(path_base(path));
	u64 fingerprint;

	if (take_hex(&name, &fingerprint) && !name.size &&
	    numbering_find(kept, fingerprint) == NO_ID)
		unlink(path);
}

void delete_other_input_lists(const char *out_dir, const struct numbering *kept)
{
	SCOPED(memory) char *folder = string_format("%s/" INPUT_LISTS, out_dir);

	directory_each(folder, delete_unless_kept, (void *)kept);
}
