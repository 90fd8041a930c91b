#include "cli/findings.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "cli/diagnosis.h"
#include "cli/support.h"
#include "cli/unnamed_functions.h"
#include "cli/view_checks.h"

static void warn_of_waits(const struct source *source, struct notes *warnings)
{
	u64 open = source->waits.open, unpaired = source->waits.unpaired;

	if (open)
		notes_add(warnings,
		          "left out %" PRIu64 " wait%s that had not ended when the recording did; "
		          "without --off-cpu their stacks are shown by count",
		          open, plural(open));
	if (unpaired)
		notes_add(warnings, "left out %" PRIu64 " wait%s whose end was not recorded",
		          unpaired, plural(unpaired));
}

/* What needs the time or the CPU of each sample; null if nothing does. */
static const char *what_drops_totals(const struct settings *settings)
{
	if (settings->time)
		return "--time";
	if (settings->trait_lists[TRAIT_CPU])
		return trait_option(TRAIT_CPU);
	return settings->command == &command_timeline ? "the timeline" : NULL;
}

static void warn_of_totals(const struct session *session, const struct view_source *added,
                           struct notes *warnings)
{
	const struct source *source = added->source;
	const char *cause = what_drops_totals(session->settings);
	bool takes_every_event = session->settings->command == &command_export &&
	                         session_format_is(session, "cfp") && !session->options.query.event;
	bool has_totals = false;

	for (size_t i = 0; i < source->events.count; i++)
		if (takes_every_event || added->event_roles[i] != ROLE_NONE)
			has_totals |= source->events.items[i].has_totals;
	if (cause && has_totals)
		notes_add(
			warnings,
			"%s leaves out the short waits, of which perf record --off-cpu keeps only "
			"totals with no time or CPU",
			cause);
}

static void warn_of_event(const struct query *query, const struct source_event *event,
                          struct notes *warnings)
{
	unsigned levels = query->event && !event_name_is_pattern(query->event)
	                          ? event_name_levels(query->event)
	                          : 0;

	if (event->warning)
		notes_add(warnings, "%s", event->warning);
	if (levels && event->levels & ~levels && !event->is_anonymous)
		notes_add(warnings,
		          "-e %s shows all of %s, which was recorded at other privilege levels too",
		          query->event, event->name);
}

void add_source_warnings(const struct session *session, const struct view_source *added,
                         struct notes *warnings)
{
	const struct query *query = &session->options.query;
	struct error why;

	notes_append(warnings, NULL, &added->source->warnings);
	notes_append(warnings, NULL, &added->source->unmet_options);
	if (query->measure != MEASURE_EVENT)
		warn_of_waits(added->source, warnings);
	warn_of_totals(session, added, warnings);
	if (added->event)
		warn_of_event(query, added->event, warnings);
	if (added->emptiness != NOT_EMPTY) {
		explain_empty(session, added, &why);
		notes_add(warnings, "%s", why.message);
	} else if (added->is_out_of_range) {
		explain_out_of_range(added->source, &why);
		notes_add(warnings, "%s", why.message);
	}
	diagnose(added, warnings);
}

void warn_of_unlike_inlining(const struct view *with, const struct view *without,
                             struct notes *warnings)
{
	const struct source *has = view_source_with_inlined(with);
	const struct source *lacks = view_text_without_inlined(without);

	if (has && lacks)
		notes_add(warnings,
		          "%s has inlined frames and %s has none, so one function can appear under "
		          "two names; --no-inline makes them alike",
		          has->name, lacks->name);
}

static void warn_of_unknown_units(const struct view *view, struct notes *warnings)
{
	const struct source *known = NULL, *unknown = NULL;

	vec_each(added, &view->sources) {
		if (added->emptiness != NOT_EMPTY)
			continue;
		if (added->event->unit == UNIT_UNKNOWN)
			unknown = added->source;
		else
			known = added->source;
	}
	if (known && unknown)
		notes_add(warnings,
		          "%s does not say what its weights count; they are added to those of %s "
		          "as they are",
		          unknown->name, known->name);
}

/* Of one event, over all sources. The others describe or keep whatever they are given. */
static bool shows_sum(const struct session *session)
{
	const struct command *command = session->settings->command;

	if (command == &command_export)
		return !session_format_is(session, "cfp");
	return command != &command_info && command != &command_pack;
}

void add_view_warnings(const struct session *session, const struct view *view,
                       struct notes *warnings)
{
	for (size_t i = 0; i < session->rules.list.count; i++) {
		const struct name_rule *rule = &session->rules.list.items[i];

		if (!view->rule_has_matched.items[i])
			notes_add(warnings, "%s %s matches no frame", rule_option(rule->kind),
			          rule->source);
	}
	if (shows_sum(session)) {
		warn_of_unlike_inlining(view, view, warnings);
		warn_of_unknown_units(view, warnings);
		warn_of_no_splits(session, view, warnings);
		warn_of_split_builds(view, view, warnings);
	}
	if (view_total(view).weight == UINT64_MAX)
		notes_add(warnings, WEIGHTS_OVERFLOW);
}

bool strict_objects(const struct session *session, const struct view *view)
{
	struct health health = view_health(view);
	u64 cut = health.cut + health.joined_in_doubt;
	double worst = MAX(share_of(MAX(health.unresolved, cut), health.samples),
	                   health_lost_share(&health));

	return session->settings->strict >= 0 &&
	       (health.recovered || 100 * worst > session->settings->strict);
}

static enum exit_status apply_strict(struct session *session, const struct view *view)
{
	struct health health = view_health(view);
	double unresolved = 100 * share_of(health.unresolved, health.samples);
	SCOPED(text) struct text summary = {0};

	if (!strict_objects(session, view))
		return EXIT_WRITTEN;
	summarize_health(view, &summary);
	if (unresolved > session->settings->strict)
		text_format(&summary, "%s%.1f%% unresolved", summary.count ? "; " : "", unresolved);
	say_note(&session->messages, "--strict=%g objects: %s", session->settings->strict,
	         text_string(&summary));
	return EXIT_OBJECTION;
}

static void add_remarks(const struct session *session, const struct view_source *added,
                        struct notes *remarks)
{
	const struct command *command = session->settings->command;
	const struct query *query = &session->options.query;

	if (added->source->storage.filters)
		notes_add(remarks, "%s has an excerpt of it, stored with %s",
		          added->source->storage.file, added->source->storage.filters);
	if (!query->event && query->measure == MEASURE_EVENT && shows_sum(session) &&
	    !query->other_events.count && source_has(added->source, HAS_SAMPLE_ORDER))
		note_other_events(added, remarks);
	if (command != &command_info && command != &command_pack)
		note_joined_stacks(added, remarks);
	if (same_string(added->source->format, "differential") && command != &command_diff)
		notes_add(remarks,
		          "each line has two weights, and the second is used; coldflame diff "
		          "shows the change");
}

enum exit_status session_conclude(struct session *session, const struct view *view)
{
	struct messages *messages = &session->messages;
	SCOPED(notes) struct notes about_symbols = {0}, about_view = {0};
	SCOPED(text) struct text name = {0};

	symbol_store_damage(session->resources.symbols, &about_symbols);
	say_notes(messages, "warning", NULL, &about_symbols);
	vec_each(added, &view->sources) {
		SCOPED(notes) struct notes warnings = {0}, remarks = {0};

		if (session->settings->verbose)
			say_notes(messages, "symbols", NULL, &added->source->trace);
		add_remarks(session, added, &remarks);
		say_notes(messages, "note", added->source->name, &remarks);
		add_source_warnings(session, added, &warnings);
		say_notes(messages, "warning", added->source->name, &warnings);
	}
	add_view_name(view, true, &name);
	add_view_warnings(session, view, &about_view);
	if (session->settings->command != &command_diff)
		warn_of_unused_symbols(session->settings, view, &about_view);
	say_notes(messages, "warning", text_string(&name), &about_view);
	return apply_strict(session, view);
}
