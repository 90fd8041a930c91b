#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/batch_inputs.h"
#include "cli/batch_workers.h"
#include "cli/output.h"
#include "cli/products.h"
#include "formats/manifest.h"
#include "profile/diagnosis.h"
#include "profile/reshape.h"

struct job {
	const struct batch_input *input;
	char *stamp;
};

struct batch {
	struct session *session;
	const struct batch_options *options;
	VEC(const struct product *) products; /* those that need lines first */
	struct batch_inputs inputs;
	VEC(struct job) jobs;
	unsigned threads; /* for each worker */
	struct manifest manifest;
	int journal;
	bool has_failed, has_objection;
};

static const char *string_of(const json_t *entry, const char *key)
{
	const char *value = json_string_value(json_object_get(entry, key));

	return value ? value : "";
}

static char *output_path(const struct batch *batch, const struct batch_input *input,
                         const struct product *product)
{
	return string_format("%s/%s%s", batch->options->out_dir, input->stem, product->suffix);
}

static bool write_product(struct session *session, const struct product *product,
                          const struct profile *profile, const char *path)
{
	SCOPED(output) struct output output = {0};

	return output_is_safe(session, path) && make_parent_folders(path, &session->error) &&
	       output_open_path(session, path, &output) &&
	       product->write(session, profile, &output.writer) && output_commit(session, &output);
}

static bool write_products(const struct batch *batch, const struct batch_input *input,
                           struct profile *profile)
{
	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, input, *product);

		if (!(*product)->needs_lines)
			profile_drop_lines(profile);
		if (!write_product(batch->session, *product, profile, path))
			return false;
	}
	return true;
}

static json_t *convert(const struct batch *batch, const struct batch_input *input)
{
	struct session *session = batch->session;
	SCOPED(profile) struct profile profile;
	SCOPED(notes) struct notes warnings = {0};
	SCOPED(text) struct text message = {0};

	profile_init(&profile);
	if (!session_load(session, &input->path, 1, &profile) ||
	    !write_products(batch, input, &profile))
		return manifest_entry(input->path, NULL, session->error.message);
	notes_append(&warnings, NULL, &profile.sources.items->warnings);
	diagnose(profile.sources.items, &warnings);
	vec_each(warning, &warnings)
		text_format(&message, "%s%.*s", message.count ? "; " : "",
		            (int)MIN(strcspn(*warning, "\n"), message.count < 2000 ? 500U : 0U),
		            *warning);
	json_t *entry = manifest_entry(input->path, &profile, text_string(&message));

	json_object_set_new(entry, "objection", json_boolean(session_objects(session, &profile)));
	return entry;
}

static void run_job(void *context, size_t number, struct text *answer)
{
	struct batch *batch = context;
	struct workshop *workshop = &batch->session->workshop;

	/* Threads do not survive a fork, so each worker starts its own. */
	if (pool_size(workshop->pool) < batch->threads)
		workshop->pool = pool_create(batch->threads);
	batch->session->messages.on_terminal = false;
	json_t *entry = convert(batch, batch->jobs.items[number].input);
	SCOPED(memory) char *text = json_dumps(entry, 0);

	text_add(answer, text ? text : "");
	json_decref(entry);
}

static void record(struct batch *batch, json_t *entry)
{
	const char *status = string_of(entry, "status"), *message = string_of(entry, "message");
	struct messages *messages = &batch->session->messages;
	bool failed = same_string(status, "failed");

	if (failed)
		say_error(messages, "failed     %s", message);
	else
		say_note(messages, "%-10s %s: %lld samples%s%s", status, string_of(entry, "path"),
		         json_integer_value(json_object_get(entry, "samples")),
		         *message ? "; " : "", message);
	batch->has_failed |= failed;
	batch->has_objection |= json_is_true(json_object_get(entry, "objection"));
	manifest_put(&batch->manifest, entry);
	json_decref(entry);
}

static void finish_job(void *context, size_t number, struct bytes answer, const char *failure)
{
	struct batch *batch = context;
	const struct job *job = &batch->jobs.items[number];
	json_t *entry =
		answer.size ? json_loadb((const char *)answer.data, answer.size, 0, NULL) : NULL;
	SCOPED(memory) char *message = string_format("%s: %s", job->input->path, failure);

	entry = entry ? entry : manifest_entry(job->input->path, NULL, message);
	bool failed = same_string(string_of(entry, "status"), "failed");

	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, job->input, *product);

		if (!failed)
			json_array_append_new(
				json_object_get(entry, "outputs"),
				json_text(path + strlen(batch->options->out_dir) + 1));
		else if (output_is_safe(batch->session, path))
			unlink(path);
	}
	json_object_set_new(entry, "stamp", json_string(job->stamp));
	SCOPED(memory)
	char *text = json_dumps(entry, 0), *line = string_format("\n%s", text ? text : "");

	/* If this is lost, the input is merely converted again. */
	write_fully(batch->journal, bytes_of(line));
	record(batch, entry);
}

static bool is_up_to_date(const struct batch *batch, const struct job *job, const json_t *entry)
{
	bool current = !batch->options->force &&
	               same_string(string_of(entry, "stamp"), job->stamp) &&
	               !same_string(string_of(entry, "status"), "failed");

	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, job->input, *product);

		current = current && access(path, F_OK) == 0;
	}
	return current;
}

static bool read_manifest(struct session *session, const char *path, struct manifest *manifest)
{
	SCOPED(blob) struct blob blob;

	return (blob_open(path, &blob, &session->error) &&
	        manifest_read(manifest, blob.bytes, &session->error)) ||
	       FAIL_ABOUT(&session->error, path);
}

static char *shard_file(const struct batch_options *options, u64 shard, u64 shards, bool is_journal)
{
	return string_format("%s/%s-%" PRIu64 "-of-%" PRIu64 "%s", options->out_dir,
	                     is_journal ? ".journal" : "manifest", shard, shards,
	                     is_journal ? "" : ".json");
}

static bool plan_jobs(struct batch *batch)
{
	const struct batch_options *options = batch->options;
	SCOPED(memory) char *joined = string_format("%s/manifest.json", options->out_dir);
	SCOPED(memory)
	char *own = shard_file(options, options->shard, options->shards, false),
	     *journal = shard_file(options, options->shard, options->shards, true);
	const char *oldest_first[] = {joined, own, journal};
	SCOPED(manifest) struct manifest earlier = {0};

	for (size_t i = 0; i < COUNT_OF(oldest_first); i++)
		if (access(oldest_first[i], F_OK) == 0 &&
		    !read_manifest(batch->session, oldest_first[i], &earlier))
			return false;
	if (!make_parent_folders(journal, &batch->session->error))
		return false;
	if ((batch->journal = open(journal, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
		return FAIL(&batch->session->error, "%s: %s", journal, strerror(errno));
	vec_each(input, &batch->inputs.items) {
		struct job job = {input, batch_input_stamp(&batch->inputs, input->path)};
		json_t *entry = manifest_find(&earlier, input->path);

		if (is_up_to_date(batch, &job, entry)) {
			json_object_set_new(entry, "status", json_string("skipped"));
			record(batch, entry);
			free(job.stamp);
		} else {
			json_decref(entry);
			vec_push(&batch->jobs, job);
		}
	}
	return true;
}

static bool save(const struct batch *batch, const char *path,
                 void (*write)(const struct manifest *manifest, struct writer *writer))
{
	SCOPED(output) struct output output;

	if (!output_open_path(batch->session, path, &output))
		return false;
	write(&batch->manifest, &output.writer);
	return output_commit(batch->session, &output);
}

static bool merge(struct batch *batch)
{
	struct session *session = batch->session;
	const char *target = batch->options->merge, *dot = strrchr(target, '.');
	const struct product *product =
		same_string(dot, ".svg") || same_string(dot, ".html") || same_string(dot, ".folded")
			? find_product(bytes_of(dot + 1))
			: find_product(bytes_of("pprof"));
	/* The parts have been filtered and named already. */
	struct profile_options *options = &session->settings->profile;
	SCOPED(profile) struct profile fleet;

	*options = (struct profile_options){.keep_lines = product->needs_lines};
	profile_init(&fleet);
	vec_each(text, &batch->manifest.entries) {
		json_t *entry = json_loads(*text, 0, NULL),
		       *first = json_array_get(json_object_get(entry, "outputs"), 0);
		SCOPED(memory)
		char *path = json_is_string(first) ? string_format("%s/%s", batch->options->out_dir,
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
	return fleet.sources.count ? write_product(session, product, &fleet, target)
	                           : FAIL(&session->error, "%s: there is nothing to merge", target);
}

static bool publish(struct batch *batch)
{
	SCOPED(memory)
	char *manifest = string_format("%s/manifest.json", batch->options->out_dir),
	     *index = string_format("%s/index.html", batch->options->out_dir);

	return save(batch, manifest, write_manifest) && save(batch, index, write_index) &&
	       (!batch->options->merge || merge(batch));
}

/* With `must`, a shard that has not finished is an error. */
static bool join(struct batch *batch, u64 shards, bool must)
{
	for (u64 shard = 1; shard <= shards; shard++) {
		SCOPED(memory)
		char *path = shard_file(batch->options, shard, shards, false),
		     *journal = shard_file(batch->options, shard, shards, true);

		if (access(path, F_OK) || access(journal, F_OK) == 0)
			return !must || FAIL(&batch->session->error,
			                     "%s: shard %" PRIu64 "/%" PRIu64 " has not finished",
			                     batch->options->out_dir, shard, shards);
		if (!read_manifest(batch->session, path, &batch->manifest))
			return false;
	}
	for (size_t i = 0; must && i < batch->manifest.entries.count; i++)
		batch->has_failed |=
			strstr(batch->manifest.entries.items[i], "\"status\": \"failed\"") != NULL;
	return publish(batch);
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

static bool only_join(struct batch *batch)
{
	SCOPED(memory) char *whole = string_format("%s/manifest.json", batch->options->out_dir);
	struct latest_split latest = {0};

	directory_each(batch->options->out_dir, find_latest_split, &latest);
	return latest.shards
	               ? join(batch, latest.shards, true)
	               : read_manifest(batch->session, whole, &batch->manifest) && publish(batch);
}

static void add_product(struct batch *batch, const struct product *product)
{
	vec_each(known, &batch->products)
		if (*known == product)
			return;
	product_prepare(product, batch->session->settings);
	vec_push(&batch->products, product);
	if (product->needs_lines) {
		vec_last(&batch->products) = batch->products.items[0];
		batch->products.items[0] = product;
	}
}

static bool convert_all(struct batch *batch)
{
	const struct settings *settings = batch->session->settings;
	const struct batch_options *options = batch->options;
	SCOPED(memory)
	char *own = shard_file(options, options->shard, options->shards, false),
	     *journal = shard_file(options, options->shard, options->shards, true);
	unsigned cores = settings->jobs ? (unsigned)settings->jobs : usable_cores();
	u64 memory = options->memory ? options->memory
	                             : (u64)sysconf(_SC_PHYS_PAGES) * (u64)getpagesize() / 2;

	for (struct bytes rest = bytes_of(settings->format ? settings->format : "svg"); rest.size;)
		add_product(batch, find_product(take_until(&rest, ',')));
	if (options->merge)
		add_product(batch, find_product(bytes_of("pprof")));
	if (!batch_inputs_find(&batch->inputs, batch->session) || !plan_jobs(batch))
		return false;
	unsigned workers = (unsigned)MAX(MIN(cores, batch->jobs.count), 1);

	batch->threads = cores / workers;
	run_in_processes(&(struct process_jobs){batch->jobs.count, workers, options->timeout,
	                                        memory / workers, batch, run_job, finish_job});
	if (!(options->shards > 1 ? save(batch, own, write_manifest) : publish(batch)))
		return false;
	unlink(journal);
	/* The shard that ends last joins them all. */
	return options->shards == 1 || join(batch, options->shards, false);
}

static enum exit_status run(struct session *session)
{
	struct batch batch = {session, &session->settings->batch, .journal = -1};
	SCOPED(notes) struct notes about_symbols = {0};

	session->is_usage_error =
		!batch.options->out_dir || (!session->settings->arguments.count &&
	                                    !batch.options->files_from) != batch.options->join;
	bool ok = session->is_usage_error
	                  ? FAIL(&session->error, "batch needs --out-dir, and either inputs or "
	                                          "--join (see coldflame batch --help)")
	          : batch.options->join ? only_join(&batch)
	                                : convert_all(&batch);

	symbol_store_damage(session->workshop.symbols, &about_symbols);
	say_notes(&session->messages, "warning", NULL, &about_symbols);
	vec_each(job, &batch.jobs)
		free(job->stamp);
	vec_free(&batch.jobs);
	vec_free(&batch.products);
	batch_inputs_release(&batch.inputs);
	manifest_release(&batch.manifest);
	if (batch.journal >= 0)
		close(batch.journal);
	return !ok                   ? session_fail(session)
	       : batch.has_failed    ? EXIT_NO_RESULT
	       : batch.has_objection ? EXIT_OBJECTION
	                             : EXIT_WRITTEN;
}

const struct command command_batch = {
	.name = "batch",
	.arguments = "INPUT... --out-dir DIR",
	.summary = "convert many captures, one result for each",
	.formats = PRODUCT_NAMES,
	.takes_many_formats = true,
	.examples = "  coldflame batch captures/ --out-dir graphs -s /srv/symbols\n"
		    "  find . -name perf.data -print0 | coldflame batch --files-from - --out-dir "
		    "out --format svg,pprof\n",
	.options = OPTIONS_BATCH | OPTIONS_READING | OPTIONS_GRAPH | OPTIONS_CHART,
	.most_arguments = SIZE_MAX,
	.run = run,
};
