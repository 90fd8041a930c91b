#include "batch/run.h"

#include <unistd.h>

#include "batch/ledger.h"
#include "batch/results.h"
#include "batch/workers.h"
#include "symbols/fingerprint.h"
#include "symbols/store.h"

struct job {
	const struct batch_input *input;
	u64 contents;        /* from fingerprint_contents(), if the run has shards; else 0 */
	u64_vec old_outputs; /* from results_fingerprint() */
};

struct run {
	const struct batch *batch;
	struct ledger *ledger;
	struct batch_outcome *outcome;
	struct batch_inputs inputs;
	struct results results;
	VEC(struct job) jobs;
	unsigned threads; /* for each worker */
	u64 memory;       /* likewise */
};

static void run_release(struct run *run)
{
	vec_each(job, &run->jobs)
		vec_free(&job->old_outputs);
	vec_free(&run->jobs);
	results_release(&run->results);
	batch_inputs_release(&run->inputs);
}

static bool holds_too_much(const struct run *run, const struct symbol_store *store)
{
	return store->files.count > MOST_SYMBOL_FILES_KEPT ||
	       symbol_store_unpacked_bytes(store) > run->memory;
}

static bool run_job(void *context, size_t number, struct text *answer)
{
	struct run *run = context;
	struct symbol_store *store = run->batch->symbols;
	bool had_failed = symbol_store_has_failed(store);
	json_t *entry = results_make(&run->results, run->jobs.items[number].input, run->threads);
	SCOPED(memory) char *text = json_dumps(entry, 0);

	text_add(answer, text ? text : "");
	json_decref(entry);
	/* A store does not try a file twice, so the next input gets a fresh one. */
	return symbol_store_has_failed(store) == had_failed && !holds_too_much(run, store);
}

/* Consumes the entry. */
static void report(struct run *run, const struct job *job, json_t *entry)
{
	const char *message = entry_string(entry, "message");

	if (entry_has_failed(entry))
		batch_complain(run->batch, "failed     %s", message);
	else
		batch_note(run->batch, "%-10s %s: %lld samples%s%s", entry_string(entry, "status"),
		           entry_string(entry, "path"),
		           json_integer_value(json_object_get(entry, "samples")),
		           *message ? "; " : "", message);
	run->outcome->has_objection |= json_is_true(json_object_get(entry, "objection"));
	if (job->contents)
		json_object_set_new(entry, "contents", json_fingerprint(job->contents));
	manifest_put(&run->ledger->manifest, entry);
	json_decref(entry);
}

static void finish_job(void *context, size_t number, struct bytes answer,
                       const struct error *failure)
{
	struct run *run = context;
	const struct job *job = &run->jobs.items[number];
	json_t *entry = NULL;

	if (answer.size)
		entry = json_loadb((const char *)answer.data, answer.size, 0, NULL);
	if (!entry) {
		struct error cause = *failure;

		run->batch->callbacks->spell_out_advice(&cause);
		error_prefix(&cause, job->input->path);
		entry = failed_entry(job->input->path, cause.message);
	}
	if (entry_has_failed(entry))
		results_delete(&run->results, job->input, &job->old_outputs);
	report(run, job, entry);
}

static void plan_jobs(struct run *run)
{
	const struct batch_options *options = run->batch->options;
	bool replaces_output = false;

	vec_each(input, &run->inputs.items) {
		struct job job = {input,
		                  options->shards > 1 ? fingerprint_contents(input->path) : 0};
		json_t *entry = options->force ? NULL : results_reuse(&run->results, input);

		if (entry) {
			report(run, &job, entry);
			continue;
		}
		job.old_outputs = results_fingerprint(&run->results, input);
		vec_each(fingerprint, &job.old_outputs)
			replaces_output |= *fingerprint != 0;
		vec_push(&run->jobs, job);
	}
	lookup_cache_release(&run->results.lookups);
	if (replaces_output)
		ledger_withdraw(run->ledger);
}

/* Of what all shards of a run must agree on. */
static u64 fingerprint_command(const struct batch *batch)
{
	u64 fingerprint = batch->settings_fingerprint;

	vec_each(format, &batch->formats)
		if (format->is_wanted)
			fingerprint = fingerprint_string(fingerprint, format->name);
	return fingerprint;
}

static u64 memory_budget(const struct batch_options *options)
{
	if (options->memory)
		return options->memory;
	return (u64)sysconf(_SC_PHYS_PAGES) * (u64)getpagesize() / 2;
}

static bool convert_all(const struct batch *batch, struct ledger *ledger,
                        struct batch_outcome *outcome)
{
	SCOPED(run) struct run run = {batch, ledger, outcome};

	if (!batch_inputs_find(&run.inputs, batch) ||
	    !ledger_open(ledger, &run.inputs, fingerprint_command(batch)))
		return false;
	run.results = results_start(batch);
	plan_jobs(&run);
	if (!symbol_store_disconnect(batch->symbols, batch->error))
		return false;
	unsigned workers = (unsigned)MAX(MIN(batch->cores, run.jobs.count), 1);

	run.threads = batch->cores / workers;
	run.memory = memory_budget(batch->options) / workers;
	run_in_processes(&(struct process_jobs){run.jobs.count, workers, batch->options->timeout,
	                                        run.memory, &run, run_job, finish_job});
	report_passed_over(&run.inputs.found, batch);
	return ledger_close(ledger);
}

bool batch_run(const struct batch *batch, struct batch_outcome *outcome)
{
	SCOPED(ledger) struct ledger ledger = ledger_start(batch);

	*outcome = (struct batch_outcome){0};
	bool ok =
		batch->options->join ? ledger_join(&ledger) : convert_all(batch, &ledger, outcome);

	outcome->has_failed_input = manifest_failures(&ledger.manifest) > 0;
	return ok;
}
