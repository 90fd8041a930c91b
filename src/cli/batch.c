#include <config.h>
#include <unistd.h>

#include "analysis/diagnosis.h"
#include "cli/advice.h"
#include "cli/batch_ledger.h"
#include "cli/batch_record.h"
#include "cli/batch_workers.h"
#include "cli/missing_symbols.h"
#include "cli/output.h"
#include "symbols/fingerprint.h"

/* Each stays mapped, and Linux allows a process 65,530 mappings. */
#define MOST_SYMBOL_FILES_KEPT 10000
#define WARNINGS_AT_EACH_END 5
#define LONGEST_WARNING 500U

struct job {
	const struct batch_input *input;
	u64_vec old_outputs; /* for each product, the fingerprint of what was in its place */
};

struct batch {
	struct session *session;
	const struct batch_options *options;
	VEC(const struct product *) products; /* in the order in which they must be written */
	struct batch_inputs inputs;
	u64 run_stamp; /* of the options and the program */
	VEC(struct job) jobs;
	unsigned threads; /* for each worker */
	u64 memory;       /* likewise */
	struct ledger ledger;
	bool has_objection;
};

static char *output_path(const struct batch *batch, const struct batch_input *input,
                         const struct product *product)
{
	return string_format("%s/%s%s", batch->options->out_dir, input->stem, product->suffix);
}

static u64 fingerprint_options(const struct batch *batch)
{
	struct settings *settings = batch->session->settings;
	u64 fingerprint = fingerprint_string(0, PACKAGE_STRING);

	fingerprint = fingerprint_string(fingerprint, text_string(&settings->result_words));
	return fingerprint_number(fingerprint, settings->spool_limit);
}

static u64 stamp_run(const struct batch *batch)
{
	SCOPED(blob) struct blob program;
	struct error ignored;

	/* Builds that differ can have one version. */
	blob_open("/proc/self/exe", &program, &ignored);
	return fingerprint_number(fingerprint_bytes(fingerprint_options(batch), program.bytes),
	                          symbol_store_fingerprint(batch->session->resources.symbols));
}

/* 0 if there is no telling whether the input has changed. */
static u64 stamp_input(const struct batch *batch, const struct batch_input *input)
{
	u64 files = fingerprint_input(input->path);

	return files ? fingerprint_number(fingerprint_string(batch->run_stamp, input->path), files)
	             : 0;
}

/* The record's entry, with the outputs of this run. */
static json_t *entry_with_outputs(const struct batch *batch, const struct batch_input *input,
                                  const struct batch_record *record)
{
	json_t *entry = json_copy(batch_record_entry(record));
	json_t *outputs = json_array(), *checksums = json_array();

	vec_each(product, &batch->products) {
		json_t *checksum = batch_record_checksum(record, *product);

		json_array_append_new(outputs,
		                      json_sprintf("%s%s", input->stem, (*product)->suffix));
		json_array_append(checksums, checksum ? checksum : json_null());
	}
	json_object_set_new(entry, "outputs", outputs);
	json_object_set_new(entry, "checksums", checksums);
	return entry;
}

/* The views of one input. Products that need the same of it share one. */
struct input_views {
	struct collector collector;
	struct view *views;
	u32 *view_of_product;
};

static void input_views_release(struct input_views *views)
{
	for (size_t i = 0; i < views->collector.builders.count; i++)
		view_release(&views->views[i]);
	collector_release(&views->collector);
	free(views->views);
	free(views->view_of_product);
}

static void plan_views(const struct batch *batch, struct input_views *views)
{
	struct collector *collector = &views->collector;

	views->views = NEW_ARRAY(struct view, batch->products.count);
	views->view_of_product = NEW_ARRAY(u32, batch->products.count);
	for (size_t i = 0; i < batch->products.count; i++) {
		struct view_needs needs =
			product_needs(batch->products.items[i], batch->session->settings);
		u32 view = 0;

		while (view < collector->builders.count &&
		       memcmp(&collector->builders.items[view].needs, &needs, sizeof(needs)) != 0)
			view++;
		if (view == collector->builders.count)
			collector_add_view(collector, &views->views[view], &batch->session->options,
			                   needs);
		views->view_of_product[i] = view;
	}
}

static bool write_products(const struct batch *batch, const struct batch_input *input,
                           struct input_views *views)
{
	for (size_t i = 0; i < batch->products.count; i++) {
		const struct product *product = batch->products.items[i];
		SCOPED(memory) char *path = output_path(batch, input, product);

		if (!product_save(product, batch->session, &views->views[views->view_of_product[i]],
		                  path))
			return false;
	}
	return true;
}

/* Which names are missing, the first line of each warning, and how to supply the names. */
static void describe_flaws(const struct session *session, const struct view *view,
                           struct text *message)
{
	SCOPED(notes) struct notes warnings = {0};
	SCOPED(text) struct text fix = {0};

	summarize_fix(view, &fix);
	if (fix.count)
		summarize_health(view, message);
	add_view_warnings(session, view, &warnings);
	add_source_warnings(session, view->sources.items, &warnings);
	for (size_t i = 0; i < warnings.count; i++) {
		const char *warning = warnings.items[i];

		/* The last ones are about health, and matter most. */
		if (i < WARNINGS_AT_EACH_END || warnings.count - i <= WARNINGS_AT_EACH_END)
			text_format(message, "%s%.*s", message->count ? "; " : "",
			            (int)MIN(strcspn(warning, "\n"), LONGEST_WARNING), warning);
		else if (i == WARNINGS_AT_EACH_END)
			text_format(message, "; %zu more warnings",
			            warnings.count - WARNINGS_AT_EACH_END - i);
	}
	if (fix.count)
		text_format(message, ". %.*s", (int)LONGEST_WARNING, text_string(&fix));
}

static json_t *convert(const struct batch *batch, const struct batch_input *input)
{
	struct session *session = batch->session;
	SCOPED(input_views) struct input_views views = {session_collector(session)};
	SCOPED(text) struct text message = {0};

	plan_views(batch, &views);
	if (!session_load(session, &input->path, 1, &views.collector) ||
	    !write_products(batch, input, &views)) {
		spell_out_advice(&session->error);
		return manifest_entry(input->path, NULL, session->error.message);
	}
	const struct view *view = &views.views[0];

	describe_flaws(session, view, &message);
	json_t *entry = manifest_entry(input->path, view, text_string(&message));

	json_object_set_new(entry, "objection", json_boolean(strict_objects(session, view)));
	return entry;
}

/* Consumes the entry, and returns it with its outputs. */
static json_t *record_outputs(const struct batch *batch, const struct batch_input *input, u64 stamp,
                              const struct lookup_log *log, json_t *entry)
{
	const char *out_dir = batch->options->out_dir;
	SCOPED(batch_record) struct batch_record record = batch_record_start(stamp, log, entry);

	json_decref(entry);
	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, input, *product);

		batch_record_add_output(&record, *product, path);
	}
	/* --force trusts nothing from earlier runs. */
	if (!batch->options->force) {
		SCOPED(batch_record)
		struct batch_record earlier = batch_record_load(out_dir, input->stem);

		batch_record_inherit(&record, &earlier);
	}
	batch_record_save(&record, out_dir, input->stem);
	return entry_with_outputs(batch, input, &record);
}

static bool holds_too_much(const struct batch *batch, const struct symbol_store *store)
{
	return store->files.count > MOST_SYMBOL_FILES_KEPT ||
	       symbol_store_unpacked_bytes(store) > batch->memory;
}

static bool run_job(void *context, size_t number, struct text *answer)
{
	struct batch *batch = context;
	const struct batch_input *input = batch->jobs.items[number].input;
	struct resources *resources = &batch->session->resources;
	struct symbol_store *store = resources->symbols;
	SCOPED(lookup_log) struct lookup_log log = lookup_log_start();
	bool had_failed = symbol_store_has_failed(store);
	/* Taken first, so that a change during the conversion shows next time. */
	u64 stamp = stamp_input(batch, input);

	/* Threads do not survive a fork, so each worker starts its own. */
	if (pool_size(resources->pool) < batch->threads)
		resources->pool = pool_create(batch->threads);
	batch->session->messages.on_terminal = false;
	symbol_store_log_to(store, &log);
	json_t *entry = convert(batch, input);
	bool has_failed = symbol_store_has_failed(store);

	symbol_store_log_to(store, NULL);
	json_object_set_new(entry, "stamp", json_fingerprint(stamp));
	if (!entry_has_failed(entry))
		entry = record_outputs(batch, input, has_failed ? 0 : stamp, &log, entry);
	SCOPED(memory) char *text = json_dumps(entry, 0);

	text_add(answer, text ? text : "");
	json_decref(entry);
	/* A store does not try a file twice, so the next input gets a fresh one. */
	return has_failed == had_failed && !holds_too_much(batch, store);
}

/* Consumes the entry. */
static void report(struct batch *batch, json_t *entry)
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
	manifest_put(&batch->ledger.manifest, entry);
	json_decref(entry);
}

static bool has_just_written(const struct batch *batch, const struct job *job,
                             const struct product *product, const char *path)
{
	for (size_t i = 0; i < batch->products.count; i++)
		if (batch->products.items[i] == product)
			return fingerprint_file(path) != job->old_outputs.items[i];
	return false;
}

/* Only what a batch wrote: any other file in the place of an output is the user's. */
static void delete_outputs(const struct batch *batch, const struct job *job)
{
	const char *out_dir = batch->options->out_dir, *stem = job->input->stem;
	SCOPED(batch_record) struct batch_record record = batch_record_load(out_dir, stem);

	for (const struct product *product = products; product->name; product++) {
		SCOPED(memory) char *path = output_path(batch, job->input, product);

		if ((batch_record_describes(&record, product, path) ||
		     has_just_written(batch, job, product, path)) &&
		    output_is_safe(batch->session, path))
			unlink(path);
	}
	batch_record_delete(out_dir, stem);
}

static void finish_job(void *context, size_t number, struct bytes answer, const char *failure)
{
	struct batch *batch = context;
	const struct job *job = &batch->jobs.items[number];
	json_t *entry =
		answer.size ? json_loadb((const char *)answer.data, answer.size, 0, NULL) : NULL;

	if (!entry) {
		SCOPED(memory) char *message = string_format("%s: %s", job->input->path, failure);

		entry = manifest_entry(job->input->path, NULL, message);
	}
	if (entry_has_failed(entry))
		delete_outputs(batch, job);
	report(batch, entry);
}

static bool skip_if_up_to_date(struct batch *batch, const struct batch_input *input,
                               struct lookup_cache *cache)
{
	SCOPED(batch_record)
	struct batch_record record = batch_record_load(batch->options->out_dir, input->stem);

	if (!batch_record_is_current(&record, stamp_input(batch, input), cache))
		return false;
	vec_each(product, &batch->products) {
		SCOPED(memory) char *path = output_path(batch, input, *product);

		if (!batch_record_describes(&record, *product, path))
			return false;
	}
	json_t *entry = entry_with_outputs(batch, input, &record);

	json_object_set_new(entry, "status", json_string("skipped"));
	report(batch, entry);
	return true;
}

static void plan_jobs(struct batch *batch)
{
	SCOPED(lookup_cache) struct lookup_cache cache = {batch->session->resources.symbols};
	bool replaces_output = false;

	batch->run_stamp = stamp_run(batch);
	vec_each(input, &batch->inputs.items) {
		struct job job = {input};

		if (!batch->options->force && skip_if_up_to_date(batch, input, &cache))
			continue;
		vec_each(product, &batch->products) {
			SCOPED(memory) char *path = output_path(batch, input, *product);

			vec_push(&job.old_outputs, fingerprint_file(path));
			replaces_output |= vec_last(&job.old_outputs) != 0;
		}
		vec_push(&batch->jobs, job);
	}
	if (replaces_output)
		ledger_withdraw(&batch->ledger);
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
		if (is_asked_for(batch->session->settings, product))
			vec_push(&batch->products, product);
	}
}

/* Of what all shards of a run must agree on. */
static u64 fingerprint_command(const struct batch *batch)
{
	u64 fingerprint = fingerprint_options(batch);

	vec_each(product, &batch->products)
		fingerprint = fingerprint_string(fingerprint, (*product)->name);
	return fingerprint;
}

static bool convert_all(struct batch *batch)
{
	const struct settings *settings = batch->session->settings;
	const struct batch_options *options = batch->options;
	unsigned cores = settings->jobs ? (unsigned)settings->jobs : usable_cores();
	u64 memory = options->memory ? options->memory
	                             : (u64)sysconf(_SC_PHYS_PAGES) * (u64)getpagesize() / 2;

	choose_products(batch);
	if (!batch_inputs_find(&batch->inputs, batch->session) ||
	    !ledger_open(&batch->ledger, &batch->inputs, fingerprint_command(batch)))
		return false;
	plan_jobs(batch);
	if (!symbol_store_disconnect(batch->session->resources.symbols, &batch->session->error))
		return false;
	unsigned workers = (unsigned)MAX(MIN(cores, batch->jobs.count), 1);

	batch->threads = cores / workers;
	batch->memory = memory / workers;
	run_in_processes(&(struct process_jobs){batch->jobs.count, workers, options->timeout,
	                                        batch->memory, batch, run_job, finish_job});
	report_passed_over(&batch->inputs.found, &batch->session->messages);
	return ledger_close(&batch->ledger);
}

static void batch_release(struct batch *batch)
{
	vec_each(job, &batch->jobs)
		vec_free(&job->old_outputs);
	vec_free(&batch->jobs);
	vec_free(&batch->products);
	batch_inputs_release(&batch->inputs);
	ledger_release(&batch->ledger);
}

static enum exit_status run(struct session *session)
{
	const struct batch_options *options = &session->settings->batch;
	SCOPED(batch) struct batch batch = {session, options, .ledger = ledger_start(session)};
	SCOPED(notes) struct notes about_symbols = {0};
	bool has_inputs = session->settings->arguments.count || options->files_from;

	if (!options->out_dir || has_inputs == options->join) {
		session->is_usage_error = true;
		error_set(&session->error,
		          "batch needs --out-dir, and either inputs or --join (see "
		          "coldflame batch --help)");
		return session_fail(session);
	}
	bool ok = options->join ? ledger_join(&batch.ledger) : convert_all(&batch);

	symbol_store_damage(session->resources.symbols, &about_symbols);
	say_notes(&session->messages, "warning", NULL, &about_symbols);
	if (!ok)
		return session_fail(session);
	if (manifest_failures(&batch.ledger.manifest))
		return EXIT_NO_RESULT;
	return batch.has_objection ? EXIT_OBJECTION : EXIT_WRITTEN;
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
