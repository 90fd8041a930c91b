#include "cli/batch_ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/products.h"

struct ledger ledger_start(struct session *session)
{
	return (struct ledger){session, &session->settings->batch, .journal = -1};
}

void ledger_release(struct ledger *ledger)
{
	manifest_release(&ledger->manifest);
	if (ledger->journal >= 0)
		close(ledger->journal);
}

static bool read_manifest(struct session *session, const char *path, struct manifest *manifest)
{
	SCOPED(blob) struct blob blob;

	return (blob_open(path, &blob, &session->error) &&
	        manifest_read(manifest, blob.bytes, &session->error)) ||
	       FAIL_ABOUT(&session->error, path);
}

static char *joined_file(const struct batch_options *options)
{
	return string_format("%s/manifest.json", options->out_dir);
}

static char *shard_file(const struct batch_options *options, u64 shard, u64 shards, bool is_journal)
{
	return string_format("%s/%s-%" PRIu64 "-of-%" PRIu64 "%s", options->out_dir,
	                     is_journal ? ".journal" : "manifest", shard, shards,
	                     is_journal ? "" : ".json");
}

bool ledger_open(struct ledger *ledger, struct manifest *earlier)
{
	const struct batch_options *options = ledger->options;
	struct session *session = ledger->session;
	SCOPED(memory) char *joined = joined_file(options);
	SCOPED(memory)
	char *own = shard_file(options, options->shard, options->shards, false),
	     *journal = shard_file(options, options->shard, options->shards, true);
	const char *oldest_first[] = {joined, own, journal};

	for (size_t i = 0; i < COUNT_OF(oldest_first); i++)
		if (access(oldest_first[i], F_OK) == 0 &&
		    !read_manifest(session, oldest_first[i], earlier))
			return false;
	if (!make_parent_folders(journal, &session->error))
		return false;
	ledger->journal = open(journal, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	return ledger->journal >= 0 || FAIL(&session->error, "%s: %s", journal, strerror(errno));
}

void ledger_journal(const struct ledger *ledger, const json_t *entry)
{
	SCOPED(memory)
	char *text = json_dumps(entry, 0), *line = string_format("\n%s", text ? text : "");

	/* If this is lost, the input is merely converted again. */
	write_fully(ledger->journal, bytes_of(line));
}

void ledger_add(struct ledger *ledger, const json_t *entry)
{
	ledger->has_failure |= entry_has_failed(entry);
	manifest_put(&ledger->manifest, entry);
}

static bool save(const struct ledger *ledger, const char *path,
                 void (*write)(const struct manifest *manifest, struct writer *writer))
{
	SCOPED(output) struct output output;

	if (!output_open_path(ledger->session, path, &output))
		return false;
	write(&ledger->manifest, &output.writer);
	return output_commit(ledger->session, &output);
}

static bool merge(struct ledger *ledger)
{
	struct session *session = ledger->session;
	const char *target = ledger->options->merge, *dot = strrchr(target, '.');
	const struct product *product =
		same_string(dot, ".svg") || same_string(dot, ".html") || same_string(dot, ".folded")
			? find_product(bytes_of(dot + 1))
			: find_product(bytes_of("pprof"));
	SCOPED(profile) struct profile fleet;

	/* The parts have been filtered and named already. */
	session->settings->profile = (struct profile_options){0};
	product_prepare(product, session->settings);
	profile_init(&fleet);
	vec_each(text, &ledger->manifest.entries) {
		json_t *entry = json_loads(*text, 0, NULL),
		       *first = json_array_get(json_object_get(entry, "outputs"), 0);
		SCOPED(memory)
		char *path = json_is_string(first)
		                     ? string_format("%s/%s", ledger->options->out_dir,
		                                     json_string_value(first))
		                     : NULL;
		SCOPED(input) struct input input = {0};

		json_decref(entry);
		if (path && !ends_with(path, ".pb.gz"))
			return FAIL(&session->error,
			            "--merge needs pprof among the formats of every shard");
		if (path && !(session_open(session, path, &input) &&
		              session_add(session, &input, COLUMN_LAST, true, &fleet)))
			return false;
	}
	return fleet.sources.count ? product_save(product, session, &fleet, target)
	                           : FAIL(&session->error, "%s: there is nothing to merge", target);
}

static bool publish(struct ledger *ledger)
{
	SCOPED(memory)
	char *manifest = joined_file(ledger->options),
	     *index = string_format("%s/index.html", ledger->options->out_dir);

	return save(ledger, manifest, write_manifest) && save(ledger, index, write_index) &&
	       (!ledger->options->merge || merge(ledger));
}

/* With `must`, a shard that has not finished is an error. */
static bool join(struct ledger *ledger, u64 shards, bool must)
{
	for (u64 shard = 1; shard <= shards; shard++) {
		SCOPED(memory)
		char *path = shard_file(ledger->options, shard, shards, false),
		     *journal = shard_file(ledger->options, shard, shards, true);

		if (access(path, F_OK) || access(journal, F_OK) == 0)
			return !must || FAIL(&ledger->session->error,
			                     "%s: shard %" PRIu64 "/%" PRIu64 " has not finished",
			                     ledger->options->out_dir, shard, shards);
		if (!read_manifest(ledger->session, path, &ledger->manifest))
			return false;
	}
	for (size_t i = 0; must && i < ledger->manifest.entries.count; i++)
		ledger->has_failure |=
			strstr(ledger->manifest.entries.items[i], "\"status\": \"failed\"") != NULL;
	return publish(ledger);
}

bool ledger_close(struct ledger *ledger)
{
	const struct batch_options *options = ledger->options;
	SCOPED(memory)
	char *own = shard_file(options, options->shard, options->shards, false),
	     *journal = shard_file(options, options->shard, options->shards, true);

	if (!(options->shards > 1 ? save(ledger, own, write_manifest) : publish(ledger)))
		return false;
	unlink(journal);
	return options->shards == 1 || join(ledger, options->shards, false);
}

struct latest_split {
	u64 shards;
	time_t time;
};

static void find_latest_split(void *context, const char *path)
{
	struct latest_split *latest = context;
	const char *count =
		starts_with(path_base(path), "manifest-") ? strstr(path_base(path), "-of-") : NULL;
	struct stat status;

	if (count && stat(path, &status) == 0 && status.st_mtime >= latest->time)
		*latest = (struct latest_split){strtoull(count + strlen("-of-"), NULL, 10),
		                                status.st_mtime};
}

bool ledger_join(struct ledger *ledger)
{
	SCOPED(memory) char *whole = joined_file(ledger->options);
	struct latest_split latest = {0};

	directory_each(ledger->options->out_dir, find_latest_split, &latest);
	return latest.shards ? join(ledger, latest.shards, true)
	                     : read_manifest(ledger->session, whole, &ledger->manifest) &&
	                               publish(ledger);
}
