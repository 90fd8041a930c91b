#include <unistd.h>

#include "cli/batch_inputs.h"
#include "cli/batch_ledger.h"
#include "cli/batch_workers.h"
#include "cli/output.h"
#include "cli/products.h"
#include "profile/diagnosis.h"

struct job {
	const struct batch_input *input;
	char *stamp;
};

struct batch {
	struct session *session;
	const struct batch_options *options;
	VEC(const struct product *) products; /* in the order in which they must be written */
	struct batch_inputs inputs;
	VEC(struct job) jobs;
	unsigned threads; /* for each worker */
	struct ledger ledger;
	bool has_objection;
};

static char *output_path(const struct batch *batch, const struct batch_input *input,
                         const struct product *product)
{
	return string_format("%s/%s%s", batch->options->out_dir, input->stem, product->suffix);
}

static bool write_products(const struct batch *batch, const struct batch_input *input,
                           struct profile *profile)
{
	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, input, *product);

		if (!product_save(*product, batch->session, profile, path))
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
	const char *status = entry_string(entry, "status"),
		   *message = entry_string(entry, "message");
	struct messages *messages = &batch->session->messages;

	if (entry_has_failed(entry))
		say_error(messages, "failed     %s", message);
	else
		say_note(messages, "%-10s %s: %lld samples%s%s", status,
		         entry_string(entry, "path"),
		         json_integer_value(json_object_get(entry, "samples")),
		         *message ? "; " : "", message);
	batch->has_objection |= json_is_true(json_object_get(entry, "objection"));
	ledger_add(&batch->ledger, entry);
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
	bool failed = entry_has_failed(entry);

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
	ledger_journal(&batch->ledger, entry);
	record(batch, entry);
}

static bool is_up_to_date(const struct batch *batch, const struct job *job, const json_t *entry)
{
	bool current = !batch->options->force &&
	               same_string(entry_string(entry, "stamp"), job->stamp) &&
	               !entry_has_failed(entry);

	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, job->input, *product);

		current = current && access(path, F_OK) == 0;
	}
	return current;
}

static bool plan_jobs(struct batch *batch)
{
	SCOPED(manifest) struct manifest earlier = {0};

	if (!ledger_open(&batch->ledger, &earlier))
		return false;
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

static bool is_asked_for(const struct settings *settings, const struct product *product)
{
	for (struct bytes rest = bytes_of(settings->format ? settings->format : "svg"); rest.size;)
		if (find_product(take_until(&rest, ',')) == product)
			return true;
	return settings->batch.merge && same_string(product->name, "pprof");
}

static void choose_products(struct batch *batch)
{
	for (const struct product *product = products; product->name; product++) {
		if (is_asked_for(batch->session->settings, product)) {
			product_prepare(product, batch->session->settings);
			vec_push(&batch->products, product);
		}
	}
}

static bool convert_all(struct batch *batch)
{
	const struct settings *settings = batch->session->settings;
	const struct batch_options *options = batch->options;
	unsigned cores = settings->jobs ? (unsigned)settings->jobs : usable_cores();
	u64 memory = options->memory ? options->memory
	                             : (u64)sysconf(_SC_PHYS_PAGES) * (u64)getpagesize() / 2;

	choose_products(batch);
	if (!batch_inputs_find(&batch->inputs, batch->session) || !plan_jobs(batch))
		return false;
	unsigned workers = (unsigned)MAX(MIN(cores, batch->jobs.count), 1);

	batch->threads = cores / workers;
	run_in_processes(&(struct process_jobs){batch->jobs.count, workers, options->timeout,
	                                        memory / workers, batch, run_job, finish_job});
	return ledger_close(&batch->ledger);
}

static enum exit_status run(struct session *session)
{
	struct batch batch = {session, &session->settings->batch, .ledger = ledger_start(session)};
	SCOPED(notes) struct notes about_symbols = {0};

	session->is_usage_error =
		!batch.options->out_dir || (!session->settings->arguments.count &&
	                                    !batch.options->files_from) != batch.options->join;
	bool ok = session->is_usage_error
	                  ? FAIL(&session->error, "batch needs --out-dir, and either inputs or "
	                                          "--join (see coldflame batch --help)")
	          : batch.options->join ? ledger_join(&batch.ledger)
	                                : convert_all(&batch);

	symbol_store_damage(session->workshop.symbols, &about_symbols);
	say_notes(&session->messages, "warning", NULL, &about_symbols);
	vec_each(job, &batch.jobs)
		free(job->stamp);
	vec_free(&batch.jobs);
	vec_free(&batch.products);
	batch_inputs_release(&batch.inputs);
	ledger_release(&batch.ledger);
	return !ok                        ? session_fail(session)
	       : batch.ledger.has_failure ? EXIT_NO_RESULT
	       : batch.has_objection      ? EXIT_OBJECTION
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
