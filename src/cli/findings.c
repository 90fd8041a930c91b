#include "cli/findings.h"

#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "analysis/ranking.h"
#include "analysis/ratio.h"
#include "cli/advice.h"
#include "cli/diagnosis.h"
#include "cli/support.h"
#include "cli/unnamed_functions.h"

#define OVERFLOW                                                                                   \
	"the weights add up to more than 64 bits hold; --weight samples counts samples instead"

static void explain_no_event(const struct session *session, const struct view_source *added,
                             struct error *why)
{
	const struct source *source = added->source;
	const char *wanted = added->event ? added->event->name : session->options.query.event;
	SCOPED(text) struct text others = {0};

	if (!wanted && source->storage.event) {
		error_set(why, "has no samples of '%s', for which it was stored",
		          source->storage.event);
		return;
	}
	vec_each(event, &source->events) {
		if (amount_is_empty(event->recorded) || event->is_left_out)
			continue;
		text_format(&others, "%s%s", others.count ? ", " : "", event->name);
		if (source_has(source, HAS_RECORDS))
			text_format(&others, " (%" PRIu64 ")", event->recorded.samples);
	}
	if (others.count && wanted && !source_has(source, HAS_SAMPLE_ORDER))
		error_set(why, "has no sample type '%s'; it has %s", wanted, text_string(&others));
	else if (others.count && wanted)
		error_set(why, "has no samples of '%s'; it has samples of %s", wanted,
		          text_string(&others));
	else
		error_set(why, "%s",
		          source->why_empty ? source->why_empty : "has no stacks with any weight");
}

/* While a capture is read, the filter also meets the samples of events that are not chosen in the
 * end. */
static u64 chosen_events(const struct source *source, const struct query *query)
{
	SCOPED(event_choice) struct event_choice choice = choose_events(source, query, true);
	u64 events = 0;

	for (size_t i = 0; i < source->events.count; i++)
		if (choice.roles[i] != ROLE_NONE)
			events |= EVENT_BIT(i);
	return events;
}

static void explain_thread_filter(const struct thread_filter *threads, u64 events,
                                  struct error *why)
{
	SCOPED(text) struct text values = {0};

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		SCOPED(text) struct text list = {0};

		thread_filter_list_values(threads, trait, events, &list);
		if (list.count)
			text_format(&values, "; %s could be %s", trait_option(trait),
			            text_string(&list));
	}
	if (!values.count && threads->drops_idle)
		text_add(&values, "; all are idle");
	error_set(why, "no sample matches the filters%s", text_string(&values));
}

static void explain_empty(const struct session *session, const struct view_source *added,
                          struct error *why)
{
	const struct query *query = &session->options.query;

	if (added->emptiness == EMPTY_NO_EVENT) {
		explain_no_event(session, added, why);
	} else if (query->threads) {
		explain_thread_filter(query->threads, chosen_events(added->source, query), why);
	} else if (query->condition && added->event) {
		error_set(
			why,
			"no sample of %s matches --where; --field shows the values that there are",
			added->event->name);
	} else if (added->source->storage.filters) {
		error_set(why, "has no such sample: it was stored with %s",
		          added->source->storage.filters);
	} else {
		error_set(why, "has no wait that ended during the recording");
		why->advice = ADVICE_RECORD_WAITS;
		spell_out_advice(why);
	}
}

static void explain_out_of_range(const struct source *source, struct error *why)
{
	error_set(why, "--time lies outside the capture, whose range is 0,%.3f (@%.6f,@%.6f)",
	          (double)(source->recording_end - source->recording_start) / NS_PER_SECOND,
	          (double)source->recording_start / NS_PER_SECOND,
	          (double)source->recording_end / NS_PER_SECOND);
}

/* The first that has samples and, with `in_range`, whose recording the time range meets. */
static const struct view_source *first_with_samples(const struct view *view, bool in_range)
{
	vec_each(source, &view->sources)
		if (source->emptiness == NOT_EMPTY && !(in_range && source->is_out_of_range))
			return source;
	return NULL;
}

static bool refuse_empty_sources(struct session *session, const struct view *view)
{
	const struct view_source *first = view->sources.items;
	struct error why;

	explain_empty(session, first, &why);
	return FAIL(&session->error, "%s: %s%s", first->source->name, why.message,
	            view->sources.count > 1 ? "; nor has any other input a sample to show" : "");
}

static const char *name_filters(const struct rules *rules)
{
	if (!rules_have(rules, RULE_IGNORE))
		return "--focus";
	return rules_have(rules, RULE_FOCUS) ? "--focus and --ignore" : "--ignore";
}

static bool refuse_empty_view(struct session *session, const struct view *view,
                              struct view_needs needs)
{
	struct error *error = &session->error;
	SCOPED(text) struct text widest = {0};

	if (!first_with_samples(view, true)) {
		const struct source *source = first_with_samples(view, false)->source;

		explain_out_of_range(source, error);
		return FAIL_ABOUT(error, source->name);
	}
	if (view->tree.nodes.count == 1) {
		list_widest_dropped(view, &widest);
		error_set(error, "no stack matches %s%s", name_filters(session->options.rules),
		          text_string(&widest));
	} else {
		const char *kept =
			rules_have_filters(session->options.rules) ? " that the filters keep" : "";

		const char *hint = "timeline shows where they are";

		if (first_with_samples(view, true)->event->has_totals)
			hint = "perf record --off-cpu gives short waits no time";
		error_set(error, "has no sample %s --time %s%s; %s",
		          needs.outside_range ? "outside" : "within", session->settings->time, kept,
		          hint);
	}
	if (view->sources.items->source->storage.filters) {
		SCOPED(memory) char *cause = string_copy(bytes_of(error->message));

		error_set(error, "%s (it was stored with %s)", cause,
		          view->sources.items->source->storage.filters);
	}
	return fail_about_view(view, error);
}

bool check_view(struct session *session, const struct view *view, struct view_needs needs)
{
	const struct query *query = &session->options.query;
	struct amount total = view_total(view);
	/* A capture with no samples can still be described. */
	bool describes = session->settings->command == &command_info;

	if (!first_with_samples(view, false))
		return (describes && !query->event && !query->threads) ||
		       refuse_empty_sources(session, view);
	if (amount_is_empty(total) || !first_with_samples(view, true))
		return refuse_empty_view(session, view, needs);
	vec_each(other, &view->others)
		total.weight = MAX(total.weight, ratio_scale_of(view, other).other.weight);
	/* Sums stick at the largest number, and shares of such a sum would be wrong. */
	return total.weight < UINT64_MAX || describes || FAIL(&session->error, OVERFLOW) ||
	       fail_about_view(view, &session->error);
}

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
		notes_add(warnings, OVERFLOW);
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
