#include "cli/fleet_reading.h"

#include <unistd.h>

#include "analysis/diagnosis.h"
#include "batch/workers.h"
#include "cli/advice.h"
#include "cli/findings.h"
#include "cli/support.h"
#include "cli/unnamed_functions.h"
#include "cli/view_checks.h"
#include "cli/view_transfer.h"

#define MOST_WARNINGS 20

/* A worker answers with the number of the input's sources, and then a series of these. */
enum answer_record { RECORD_END, RECORD_CAPTURE, RECORD_FAILURE, RECORD_WARNING };

/* Makes a view of each source, since those of a merged profile differ in step and host. */
struct packing_sink {
	struct profile_sink sink;
	struct session *session;
	struct text records;
	u64 sources;
};

/* `source` is null if it is about the whole input. */
static void pack_failure(struct text *out, const char *source, struct error *error)
{
	spell_out_advice(error);
	pack_number(out, RECORD_FAILURE);
	pack_string(out, source);
	pack_string(out, error->message);
}

static void pack_warnings(struct text *out, const struct session *session, const struct view *view)
{
	const struct source *source = view->sources.items->source;
	SCOPED(notes) struct notes warnings = {0};

	notes_append(&warnings, NULL, &source->unmet_options);
	warn_of_unused_symbols(session->settings, view, &warnings);
	warn_of_no_splits(session, view, &warnings);
	if (view->has_split_frames)
		notes_add(&warnings, "--split-unnamed calls functions by their addresses, so a new "
		                     "build of a binary looks like a change");
	if (source_has(source, HAS_SAMPLE_HOSTS))
		notes_add(&warnings, "a merged pprof profile counts as one capture; a merged .cfp, "
		                     "or the batch's folder, keeps them apart");
	if (source->storage.filters)
		notes_add(&warnings, "some inputs are excerpts, stored with %s",
		          source->storage.filters);
	vec_each(warning, &warnings) {
		pack_number(out, RECORD_WARNING);
		pack_string(out, warning->text);
	}
}

static void pack_capture(struct text *out, const struct session *session, const struct view *view)
{
	const struct source *source = view->sources.items->source;
	struct health health = view_health(view);
	SCOPED(text) struct text flaws = {0};

	/* A caller without a name changes no function's share. */
	if (health_unnamed_share(&health) <= WARNING_SHARE)
		health.unresolved = 0;
	if (!is_healthy(&health))
		summarize_health(view, &flaws);
	pack_warnings(out, session, view);
	pack_number(out, RECORD_CAPTURE);
	pack_string(out, source->name);
	pack_string(out, source->host);
	pack_string(out, text_string(&flaws));
	pack_number(out, source->wall_clock);
	pack_number(out, strict_objects(session, view));
	for (size_t i = 0; i < session->rules.list.count; i++)
		pack_number(out, view->rule_has_matched.items[i]);
	pack_view(out, view);
	pack_modules(out, view->sources.items);
}

static bool take_profile(struct profile_sink *sink, struct profile *profile, struct error *error)
{
	struct packing_sink *packing = (struct packing_sink *)sink;
	struct session *session = packing->session;
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	struct collector *collector = &loaded.collector;

	(void)error;
	packing->sources++;
	loaded_view_start(&loaded, session, &session->options, (struct view_needs){0});
	if (collector->sink.take(&collector->sink, profile, &session->error) &&
	    collector_finish(collector, &session->error) &&
	    check_view(session, &loaded.view, (struct view_needs){0}) &&
	    (view_total(&loaded.view).weight || FAIL(&session->error, "its samples weigh nothing")))
		pack_capture(&packing->records, session, &loaded.view);
	else
		pack_failure(&packing->records, profile->source.name, &session->error);
	return true;
}

static void forget_profiles(struct profile_sink *sink)
{
	struct packing_sink *packing = (struct packing_sink *)sink;

	packing->records.count = 0;
	packing->sources = 0;
}

static bool read_in_worker(void *context, size_t job, struct text *answer)
{
	struct fleet_reading *reading = context;
	struct session *session = reading->session;
	struct symbol_store *store = session->resources.symbols;
	struct packing_sink packing = {{take_profile, forget_profiles}, session};
	SCOPED(loaded_view) struct loaded_view for_request = {0};
	bool had_failed = symbol_store_has_failed(store);

	/* Threads do not survive a fork, so each worker starts its own. */
	if (pool_size(session->resources.pool) < reading->threads)
		session->resources.pool = pool_create(reading->threads);
	session->messages.on_terminal = false;
	loaded_view_start(&for_request, session, &session->options, (struct view_needs){0});
	struct loader loader = session_loader(session, &for_request.collector);

	loader.sink = &packing.sink;
	if (!load_inputs(&loader, &reading->runs->files.items[job].path, 1, &session->error)) {
		forget_profiles(&packing.sink);
		pack_failure(&packing.records, NULL, &session->error);
	}
	pack_number(answer, packing.sources);
	text_add_bytes(answer, text_bytes(&packing.records));
	pack_number(answer, RECORD_END);
	text_release(&packing.records);
	/* A store does not try a file twice, so after a failure the next input gets a fresh one. */
	return symbol_store_has_failed(store) == had_failed &&
	       store->files.count <= MOST_SYMBOL_FILES_KEPT;
}

static const char *without_subject(const char *message, const char *subject)
{
	if (starts_with(message, subject) && starts_with(message + strlen(subject), ": "))
		return message + strlen(subject) + strlen(": ");
	return message;
}

static void unpack_failure(struct fleet_reading *reading, const struct run_file *file,
                           bool is_merged, struct cursor *cursor)
{
	const char *source = unpack_string(cursor), *message = unpack_string(cursor);

	fleet_leave_out(reading->builder->fleet, is_merged ? source : file->path,
	                without_subject(without_subject(message, file->path), source));
}

static void unpack_capture(struct fleet_reading *reading, const struct run_file *file,
                           bool is_merged, size_t number, struct cursor *cursor)
{
	const char *source = unpack_string(cursor), *recorded_host = unpack_string(cursor);
	const char *flaws = unpack_string(cursor);
	struct capture_facts facts = {
		{file->name, file->path, source}, recorded_host, cursor_u64(cursor)};
	SCOPED(text) struct text step = {0}, host = {0};
	SCOPED(view) struct view view = {0};
	struct error error;

	reading->has_objection |= cursor_u64(cursor) != 0;
	vec_each(has_matched, &reading->rule_has_matched)
		*has_matched |= cursor_u64(cursor) != 0;
	unpack_view(cursor, &view);
	unpack_modules(cursor, &reading->builder->modules);
	if (is_merged) {
		facts.paths[0] = source;
		facts.paths[2] = file->name;
	}
	if (!label_capture(reading->labeller, &facts, &step, &host, &error)) {
		fleet_leave_out(reading->builder->fleet, is_merged ? source : file->path,
		                error.message);
		return;
	}
	struct capture_label label = {file->path, .step = text_string(&step), text_string(&host),
	                              number};

	label.origin = is_merged ? source : NULL;
	label.flaws = *flaws ? flaws : NULL;
	fleet_builder_add(reading->builder, &label, &view);
}

static void take_answer(void *context, size_t job, struct bytes answer, const struct error *failure)
{
	struct fleet_reading *reading = context;
	const struct run_file *file = &reading->runs->files.items[job];
	struct cursor cursor = cursor_over(answer, false);
	bool is_merged = cursor_u64(&cursor) > 1;
	size_t number = job;

	if (!answer.size) {
		struct error error = *failure;

		spell_out_advice(&error);
		fleet_leave_out(reading->builder->fleet, file->path, error.message);
	}
	for (u64 record; (record = cursor_u64(&cursor)) != RECORD_END;) {
		if (record == RECORD_CAPTURE) {
			unpack_capture(reading, file, is_merged, number++, &cursor);
		} else if (record == RECORD_FAILURE) {
			unpack_failure(reading, file, is_merged, &cursor);
		} else {
			const char *warning = unpack_string(&cursor);

			if (reading->warnings.count < MOST_WARNINGS)
				notes_add(&reading->warnings, "%s", warning);
		}
	}
}

bool read_fleet(struct fleet_reading *reading)
{
	struct session *session = reading->session;
	const struct settings *settings = session->settings;
	size_t count = reading->runs->files.count;
	unsigned cores = settings->jobs ? (unsigned)settings->jobs : usable_cores();
	unsigned workers = (unsigned)MIN(cores, count);
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * (u64)getpagesize() / 2;

	if (!symbol_store_disconnect(session->resources.symbols, &session->error))
		return false;
	reading->threads = cores / workers;
	vec_extend_to(&reading->rule_has_matched, session->rules.list.count);
	run_in_processes(&(struct process_jobs){count, workers, settings->batch.timeout,
	                                        memory / workers, reading, read_in_worker,
	                                        take_answer});
	for (size_t i = 0; i < session->rules.list.count; i++) {
		const struct name_rule *rule = &session->rules.list.items[i];

		if (!reading->rule_has_matched.items[i])
			notes_add(&reading->warnings, "%s %s matches no frame",
			          rule_option(rule->kind), rule->source);
	}
	symbol_store_damage(session->resources.symbols, &reading->warnings);
	return true;
}

void fleet_reading_release(struct fleet_reading *reading)
{
	notes_release(&reading->warnings);
	vec_free(&reading->rule_has_matched);
}
