#include "cli/session.h"

#include "analysis/diagnosis.h"
#include "cli/format_choice.h"
#include "formats/pprof.h"
#include "ingest/pack.h"

/* Each worker learns the stacks for itself, so beyond this more of them only add to the merging. */
#define MOST_USEFUL_WORKERS 16U

bool session_start(struct session *session, struct settings *settings)
{
	*session = (struct session){.settings = settings};
	messages_start(&session->messages, settings->quiet);
	session->spooling =
		(struct spool_options){settings->spool_limit, &session->messages.progress};
	if (!(settings->command->options & OPTIONS_SYMBOLS))
		return true;
	session->is_usage_error =
		!selection_compile(&session->selection, &settings->selection, &session->error) ||
		!rewrite_compile(&session->rewrite, &settings->rewrite, &session->error);
	if (session->is_usage_error)
		return false;
	settings->profile.selection = session->selection.is_active ? &session->selection : NULL;
	settings->profile.keep_moments |= settings->time != NULL;
	/* A batch forks, so it must have no threads yet. */
	bool forks = settings->command->options & OPTIONS_BATCH;

	if (!settings->arguments.count && !forks)
		vec_push(&settings->arguments, "perf.data");
	session->resources = (struct resources){
		.pool = pool_create(forks            ? 1
	                            : settings->jobs ? (unsigned)settings->jobs
	                                             : MIN(usable_cores(), MOST_USEFUL_WORKERS)),
		.symbols = symbol_store_create(&settings->symbols, settings->spool_limit,
	                                       &session->error),
		.progress = &session->messages.progress};
	return session->resources.symbols;
}

void session_end(struct session *session)
{
	symbol_store_destroy(session->resources.symbols);
	pool_destroy(session->resources.pool);
	selection_release(&session->selection);
	rewrite_release(&session->rewrite);
}

enum exit_status session_fail(struct session *session)
{
	if (session->error.message[0])
		say_error(&session->messages, "%s", session->error.message);
	return session->is_usage_error ? EXIT_USAGE : EXIT_NO_RESULT;
}

bool session_format_is(const struct session *session, const char *format)
{
	return bytes_equal(chosen_format(session->settings), bytes_of(format));
}

bool session_open(struct session *session, const char *path, struct input *input)
{
	return (input_open(path, &session->spooling, input, &session->error) &&
	        check_pack(input, &session->error)) ||
	       FAIL_ABOUT(&session->error, input->name);
}

/* A file that changed while it was read explains any failure better than the failure does. */
static bool finish_input(struct session *session, const struct input *input, bool was_read)
{
	return (input_is_unchanged(input, &session->error) && was_read) ||
	       FAIL_ABOUT(&session->error, input->name);
}

bool session_analyse(struct session *session, const struct input *input, struct analysis *analysis,
                     struct profile *profile)
{
	*analysis = (struct analysis){0};
	if (input->kind != KIND_CAPTURE)
		return FAIL(&session->error, "%s: %s needs a capture, and this is not one",
		            input->name, session->settings->command->name);
	bool ok = analysis_run(analysis, input, NULL, &session->settings->profile,
	                       &session->resources, &session->error) &&
	          analysis_has_samples(analysis, &session->error) &&
	          profile_add_analysis(profile, analysis, &session->resources, &session->error);

	return finish_input(session, input, ok);
}

/* The last capture read, which the next may continue. Only its machine and its events are used. */
struct series {
	struct analysis *last;
};

static void series_release(struct series *series)
{
	if (series->last)
		analysis_release(series->last);
	free(series->last);
}

static bool add_capture(struct session *session, const struct input *input, bool may_be_empty,
                        struct series *series, struct profile *profile)
{
	struct analysis *analysis = NEW(struct analysis);
	bool ok = analysis_run(analysis, input, series->last, &session->settings->profile,
	                       &session->resources, &session->error);
	struct error why;

	series_release(series);
	series->last = analysis;
	if (!ok)
		return false;
	bool has_samples = analysis_has_samples(analysis, &why);

	if (!has_samples && !may_be_empty)
		return FAIL(&session->error, "%s", why.message);
	if (!profile_add_analysis(profile, analysis, &session->resources, &session->error))
		return false;
	if (!has_samples)
		notes_add(&vec_last(&profile->sources).warnings, "%s", why.message);
	return true;
}

static bool add_named_stacks(struct session *session, const struct input *input, enum column column,
                             bool may_be_empty, struct profile *profile)
{
	const struct profile_options *options = &session->settings->profile;
	struct bytes data = input->parts.items[0].bytes;

	if (!(input->kind == KIND_PPROF
	              ? profile_add_pprof(profile, input->name, data, options, &session->error)
	              : profile_add_text(profile, input->name, data, column, options,
	                                 &session->error)))
		return false;
	notes_append(&vec_last(&profile->sources).damage, NULL, &input->damage);
	if (may_be_empty || profile_total(profile).weight)
		return true;
	if (!session->selection.is_active)
		return FAIL(&session->error, "has no stacks with any weight");
	selection_explain(&session->selection, &session->error);
	return false;
}

static bool add_input(struct session *session, const struct input *input, enum column column,
                      bool may_be_empty, struct series *series, struct profile *profile)
{
	bool ok = input->kind == KIND_CAPTURE
	                  ? add_capture(session, input, may_be_empty, series, profile)
	                  : add_named_stacks(session, input, column, may_be_empty, profile);

	return finish_input(session, input, ok);
}

bool session_add(struct session *session, const struct input *input, enum column column,
                 bool may_be_empty, struct profile *profile)
{
	SCOPED(series) struct series series = {0};

	return add_input(session, input, column, may_be_empty, &series, profile);
}

static bool apply_window(struct session *session, struct profile *profile)
{
	struct window window;

	if (!time_range_resolve(&session->settings->time_range, profile, &window, &session->error))
		return false;
	profile_keep_window(profile, window, !session->outside_window);
	return profile->moments.count ||
	       FAIL(&session->error, "has no sample %s --time %s; timeline shows where they are",
	            session->outside_window ? "outside" : "within", session->settings->time);
}

/* Sums stick at the largest number, and shares of such a sum would be wrong. */
static bool check_total(struct session *session, struct profile *profile)
{
	const char *problem = "the weights add up to more than 64 bits hold; --weight samples "
			      "counts samples instead";

	if (profile_total(profile).weight < UINT64_MAX)
		return true;
	if (session->settings->command != &command_info)
		return FAIL(&session->error, "%s", problem);
	notes_add(&profile->sources.items->warnings, "%s", problem);
	return true;
}

bool session_refine(struct session *session, struct profile *profile)
{
	struct settings *settings = session->settings;
	SCOPED(memory)
	char *filters = string_format("%s%s", text_string(&settings->filter_words),
	                              session->outside_window ? " left out" : "");

	profile_sort_moments(profile);
	profile->filters = *filters ? profile_copy(profile, filters + 1) : NULL;
	return ((!settings->time || apply_window(session, profile)) &&
	        rewrite_apply(&session->rewrite, profile, &session->error) &&
	        check_total(session, profile)) ||
	       FAIL_ABOUT(&session->error, profile->sources.items->name);
}

bool session_load(struct session *session, const char *const *paths, size_t count,
                  struct profile *profile)
{
	SCOPED(series) struct series series = {0};

	for (size_t i = 0; i < count; i++) {
		SCOPED(input) struct input input;

		/* One file of a series may well be idle. */
		if (!session_open(session, paths[i], &input) ||
		    !add_input(session, &input, COLUMN_LAST, count > 1, &series, profile))
			return false;
	}
	if (!amount_is_empty(profile_total(profile)))
		return session_refine(session, profile);
	const struct notes *reasons = &profile->sources.items->warnings;

	return FAIL(&session->error, "%s: %s; nor has any other input a sample to show", paths[0],
	            reasons->count ? vec_last(reasons) : "has no stacks");
}

bool session_load_arguments(struct session *session, struct profile *profile)
{
	return session_load(session, session->settings->arguments.items,
	                    session->settings->arguments.count, profile);
}

bool session_objects(const struct session *session, const struct profile *profile)
{
	struct health health = profile_health(profile);
	double worst = MAX(share_of(MAX(health.unresolved, health.cut), health.samples),
	                   health_lost_share(&health));
	return session->settings->strict >= 0 &&
	       (health.recovered || 100 * worst > session->settings->strict);
}

static enum exit_status apply_strict(struct session *session, const struct profile *profile)
{
	struct health health = profile_health(profile);
	SCOPED(text) struct text summary = {0};

	if (!session_objects(session, profile))
		return EXIT_WRITTEN;
	summarize_health(profile, &summary);
	if (100 * share_of(health.unresolved, health.samples) > session->settings->strict)
		text_format(&summary, "%s%.1f%% unresolved", summary.count ? "; " : "",
		            100 * share_of(health.unresolved, health.samples));
	say_note(&session->messages, "--strict=%g objects: %s", session->settings->strict,
	         text_string(&summary));
	return EXIT_OBJECTION;
}

enum exit_status session_conclude(struct session *session, const struct profile *profile)
{
	struct messages *messages = &session->messages;
	SCOPED(notes) struct notes about_symbols = {0};

	symbol_store_damage(session->resources.symbols, &about_symbols);
	say_notes(messages, "warning", NULL, &about_symbols);
	vec_each(source, &profile->sources) {
		SCOPED(notes) struct notes warnings = {0}, remarks = {0};

		if (session->settings->verbose)
			say_notes(messages, "symbols", NULL, &source->trace);
		if (!session->settings->profile.event && !session->settings->profile.every_event &&
		    !session->settings->profile.off_cpu && !session->settings->profile.wall &&
		    session->settings->command != &command_info)
			note_other_events(source, &remarks);
		if (same_string(source->format, "differential") &&
		    session->settings->command != &command_diff)
			notes_add(&remarks, "each line has two weights, and the second is used; "
			                    "coldflame diff shows the change");
		say_notes(messages, "note", source->name, &remarks);
		notes_append(&warnings, NULL, &source->warnings);
		diagnose(source, &warnings);
		say_notes(messages, "warning", source->name, &warnings);
	}
	return apply_strict(session, profile);
}
