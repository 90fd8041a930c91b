#include <config.h>

#include "batch/run.h"
#include "cli/advice.h"
#include "cli/batch_conversion.h"
#include "cli/storing.h"
#include "symbols/fingerprint.h"

static json_t *convert(void *context, const char *input, const string_vec *outputs,
                       unsigned threads)
{
	struct session *session = context;

	/* Threads do not survive a fork, so each worker starts its own. */
	if (pool_size(session->resources.pool) < threads)
		session->resources.pool = pool_create(threads);
	session->messages.on_terminal = false;
	return convert_input(session, input, outputs);
}

static bool merge(void *session, const string_vec *parts)
{
	return merge_parts(session, parts);
}

static void protect(void *session, const char *path)
{
	output_protect(session, path);
}

static bool may_replace(void *session, const char *path)
{
	return output_is_safe(session, path);
}

static void say(void *context, bool is_failure, const char *message)
{
	struct session *session = context;

	if (is_failure)
		say_error(&session->messages, "%s", message);
	else
		say_note(&session->messages, "%s", message);
}

static const struct batch_callbacks callbacks = {convert,          merge, protect, may_replace,
                                                 spell_out_advice, say};

static u64 fingerprint_settings(const struct settings *settings)
{
	u64 fingerprint = fingerprint_string(0, PACKAGE_STRING);

	fingerprint = fingerprint_string(fingerprint, settings->result_words.items);
	return fingerprint_number(fingerprint, settings->spool_limit);
}

static bool stores_profiles(const struct settings *settings)
{
	return batch_wants(settings, find_product(bytes_of(STORED_FORMAT)));
}

static bool run_batch(struct session *session, struct batch_outcome *outcome)
{
	const struct settings *settings = session->settings;
	struct batch batch = {
		.options = &settings->batch,
		.arguments = &settings->arguments,
		.merged_format = {product_to_merge(settings)->name,
	                          product_to_merge(settings)->suffix},
		.stored_format = {STORED_FORMAT, STORED_SUFFIX, stores_profiles(settings)},
		.settings_fingerprint = fingerprint_settings(settings),
		.cores = settings->jobs ? (unsigned)settings->jobs : usable_cores(),
		.symbols = session->resources.symbols,
		.spooling = &session->spooling,
		.callbacks = &callbacks,
		.context = session,
		.error = &session->error,
	};

	for (const struct product *product = products; product->name; product++)
		vec_push(&batch.formats, (struct batch_format){product->name, product->suffix,
		                                               batch_wants(settings, product)});
	bool ok = batch_run(&batch, outcome);

	vec_free(&batch.formats);
	return ok;
}

static enum exit_status run(struct session *session)
{
	const struct batch_options *options = &session->settings->batch;
	struct batch_outcome outcome;
	SCOPED(notes) struct notes about_symbols = {0};
	bool has_inputs = session->settings->arguments.count || options->files_from;

	if (!options->out_dir || has_inputs == options->join) {
		session->is_usage_error = true;
		error_set(&session->error,
		          "batch needs --out-dir, and either inputs or --join (see "
		          "coldflame batch --help)");
		return session_fail(session);
	}
	if (stores_profiles(session->settings) && !check_storing_options(session))
		return session_fail(session);
	bool ok = run_batch(session, &outcome);

	symbol_store_damage(session->resources.symbols, &about_symbols);
	say_notes(&session->messages, "warning", NULL, &about_symbols);
	if (!ok)
		return session_fail(session);
	if (outcome.has_failed_input)
		return EXIT_NO_RESULT;
	return outcome.has_objection ? EXIT_OBJECTION : EXIT_WRITTEN;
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
	.options = OPTIONS_BATCH | OPTIONS_READING | OPTIONS_GRAPH | OPTIONS_CHART | OPTIONS_PAGE |
                   OPTIONS_RATIO,
	.most_arguments = SIZE_MAX,
	.run = run,
};
