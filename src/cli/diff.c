#include "report/diff.h"

#include <unistd.h>

#include "analysis/comparison_text.h"
#include "cli/findings.h"
#include "cli/output.h"
#include "cli/runs.h"
#include "cli/support.h"
#include "cli/uneven_callers.h"
#include "cli/unnamed_functions.h"
#include "view/reshape.h"

/* The two views, which come from one input or from the runs of each side. */
struct sides {
	struct run_files runs[SIDES];
	struct view_options options[SIDES];
	struct collector collectors[SIDES];
	struct view views[SIDES];
};

static void sides_release(struct sides *sides)
{
	for (int side = 0; side < SIDES; side++) {
		view_release(&sides->views[side]);
		collector_release(&sides->collectors[side]);
		run_files_release(&sides->runs[side]);
	}
}

/* With the symbols that were given for this side alone, before those for both. */
static bool load_side(struct session *session, int side, const struct run_files *runs,
                      struct collector *collector)
{
	const struct settings *settings = session->settings;
	struct symbol_options options = settings->symbols;
	struct symbol_store *shared = session->resources.symbols;
	SCOPED(vec) string_vec paths = {0}, inputs = {0};

	vec_each(run, &runs->files)
		vec_push(&inputs, run->path);
	if (!settings->side_symbols[side].count)
		return session_load(session, inputs.items, inputs.count, collector);
	vec_append(&paths, &settings->side_symbols[side]);
	vec_append(&paths, &settings->symbols.paths);
	options.paths = paths;
	session->resources.symbols =
		symbol_store_create(&options, settings->spool_limit, &session->error);
	bool ok = session->resources.symbols &&
	          session_load(session, inputs.items, inputs.count, collector);

	if (ok)
		symbol_store_damage(session->resources.symbols,
		                    &collector->profiles.items[0]->source.warnings);
	symbol_store_destroy(session->resources.symbols);
	session->resources.symbols = shared;
	return ok;
}

static bool require_two_columns(void *context, struct source *source, struct error *error)
{
	struct session *session = context;

	if (same_string(source->format, "differential"))
		return check_support(session->settings, source, error);
	session->is_usage_error = true;
	return FAIL(error, "diff needs BEFORE and AFTER, or --time and one capture, or one file of "
	                   "two-column folded stacks");
}

/* With --time, the rest of the capture is what came before, and the range what came after. */
static bool load_one_input(struct session *session, struct sides *sides)
{
	struct collector *collector = &sides->collectors[0];
	bool has_range = session->settings->time;

	if (!has_range) {
		collector->check = require_two_columns;
		sides->options[BEFORE].query.takes_first_column = true;
	}
	collector_add_view(collector, &sides->views[BEFORE], &sides->options[BEFORE],
	                   (struct view_needs){.slices = true, .outside_range = has_range});
	collector_add_view(collector, &sides->views[AFTER], &sides->options[AFTER],
	                   (struct view_needs){.slices = true});
	return session_load(session, session->settings->arguments.items, 1, collector);
}

/* Copies of one run would agree perfectly, and make any difference look certain. */
static bool check_distinct(const struct run_files *runs, struct error *error)
{
	SCOPED(file_set) struct file_set seen = {0};
	struct stat status;

	vec_each(run, &runs->files)
		if (stat(run->path, &status) == 0 && !file_set_add(&seen, &status))
			return FAIL(error, "%s: is twice among the runs of one side", run->path);
	return true;
}

static bool find_runs(struct session *session, int side, struct run_files *runs)
{
	const struct settings *settings = session->settings;

	if (!settings->side_inputs[side].count &&
	    !run_files_add(runs, settings->arguments.items[side], &session->error))
		return false;
	vec_each(input, &settings->side_inputs[side])
		if (!run_files_add(runs, *input, &session->error))
			return false;
	vec_each(run, &runs->files)
		output_protect(session, run->path);
	say_notes(&session->messages, "warning", "left out", &runs->left_out);
	return check_distinct(runs, &session->error);
}

static bool load(struct session *session, struct sides *sides)
{
	for (int side = 0; side < SIDES; side++) {
		sides->options[side] = session->options;
		sides->collectors[side] = session_collector(session);
	}
	if (session->settings->arguments.count == 1)
		return load_one_input(session, sides);
	for (int side = 0; side < SIDES; side++)
		if (!find_runs(session, side, &sides->runs[side]))
			return false;
	bool has_runs = sides->runs[BEFORE].files.count + sides->runs[AFTER].files.count > SIDES;

	for (int side = 0; side < SIDES; side++) {
		collector_add_view(&sides->collectors[side], &sides->views[side],
		                   &sides->options[side],
		                   (struct view_needs){.slices = !has_runs, .runs = has_runs});
		if (!load_side(session, side, &sides->runs[side], &sides->collectors[side]))
			return false;
	}
	return true;
}

/* Whoever sits at a terminal need not open the graph to learn the answer. */
static void show_verdict(struct session *session, const struct comparison *comparison)
{
	SCOPED(output)
	struct output screen = {.writer.fd = STDOUT_FILENO, .terminal = describe_stdout()};

	if (session->settings->quiet || !isatty(STDOUT_FILENO))
		return;
	write_diff_verdict(comparison, &screen.terminal, &screen.writer);
	writer_flush(&screen.writer);
}

static bool write_result(struct session *session, const struct comparison *comparison)
{
	const struct side *sides = comparison->alignment.sides;
	bool as_html = session_format_is(session, "html"),
	     is_graph = as_html || session_format_is(session, "svg");
	SCOPED(output) struct output output = {0};
	SCOPED(graph) struct graph graph = {0};

	const char *suffix = as_html ? ".diff.html" : ".diff.svg";

	if (!output_open(session, is_graph ? suffix : NULL, &output))
		return false;
	if (is_graph) {
		graph_of_comparison(&graph, comparison, &session->settings->graph);
		write_svg(&graph, as_html, session->resources.pool, &output.writer);
	} else if (session_format_is(session, "folded")) {
		write_folded_pair(sides[BEFORE].view, sides[AFTER].view, comparison->scale,
		                  session->settings->marks, &output.writer);
	} else if (session_format_is(session, "json")) {
		write_diff_json(comparison, &output.writer);
	} else {
		write_diff_text(comparison, &output.terminal, &output.writer);
	}
	if (!output_commit(session, &output))
		return false;
	if (is_graph && output.path)
		show_verdict(session, comparison);
	return true;
}

static bool exceeds_limit(struct session *session, const struct comparison *comparison,
                          const char *name, const struct difference *difference)
{
	double limit = session->settings->failing_regression;
	double change = relative_change(comparison, difference);
	SCOPED(text) struct text words = {0};

	if (limit < 0 || 100 * change < limit)
		return false;
	add_change(&words, change);
	say_note(&session->messages, "--fail-on-regression %g objects: %s is %s", limit, name,
	         text_string(&words));
	return true;
}

static bool has_failing_regression(struct session *session, const struct comparison *comparison)
{
	vec_each(cause, &comparison->causes.list)
		if (cause->kind == CAUSE_WORSE &&
		    exceeds_limit(session, comparison, cause->name, &cause->difference))
			return true;
	return total_has_changed(comparison) &&
	       exceeds_limit(session, comparison, "the cost per request",
	                     &comparison->totals[ROOT]);
}

static void warn_of_blind_gate(const struct settings *settings, struct comparison *comparison)
{
	if (settings->failing_regression >= 0 && comparison->options.scaling <= SCALE_SHARE &&
	    comparison->alignment.sides[AFTER].view->dropped_by_leaf.count)
		notes_add(
			&comparison->warnings,
			"the scale comes from the stacks that the filters keep, so the gate passes "
			"if those all grow alike; use --scale none or A:B, or no filter");
}

static bool are_excerpts_of_one_recording(const struct view *before, const struct view *after)
{
	const struct source *a = before->sources.items->source, *b = after->sources.items->source;

	return !before->slices_are_runs && a->recording_id == b->recording_id &&
	       a->recording_start == b->recording_start && a->recording_end == b->recording_end &&
	       a->recording_end && a->storage.filters && b->storage.filters;
}

/* Causes are found from callers to callees, whichever way the stacks are then shown. */
static bool compare_as_shown(struct session *session, struct view *sides,
                             struct comparison *comparison)
{
	const struct settings *settings = session->settings;
	struct comparison_options options = settings->comparison;

	options.is_one_recording = (settings->arguments.count == 1 && settings->time) ||
	                           are_excerpts_of_one_recording(&sides[BEFORE], &sides[AFTER]);
	if (!compare(comparison, &sides[BEFORE], &sides[AFTER], options, &session->error))
		return false;
	if (!settings->graph.reverse)
		return true;
	struct causes causes = comparison->causes;

	comparison->causes = (struct causes){0};
	comparison_release(comparison);
	for (int side = 0; side < SIDES; side++)
		view_reverse(&sides[side]);
	bool ok = compare(comparison, &sides[BEFORE], &sides[AFTER], options, &session->error);

	comparison->causes = causes;
	return ok;
}

static enum exit_status compare_sides(struct session *session, struct view *sides)
{
	const struct settings *settings = session->settings;
	SCOPED(comparison) struct comparison comparison = {0};
	SCOPED(text) struct text hidden = {0};
	bool objects = false;

	if (!hide_uneven_callers(&sides[BEFORE], &sides[AFTER], NULL, &hidden, &session->error) ||
	    !compare_as_shown(session, sides, &comparison))
		return session_fail(session);
	if (hidden.count)
		notes_add(&comparison.warnings, "%s", text_string(&hidden));
	warn_of_blind_gate(settings, &comparison);
	warn_of_unlike_inlining(&sides[BEFORE], &sides[AFTER], &comparison.warnings);
	warn_of_unlike_inlining(&sides[AFTER], &sides[BEFORE], &comparison.warnings);
	warn_of_split_builds(&sides[BEFORE], &sides[AFTER], &comparison.warnings);
	if (!write_result(session, &comparison))
		return session_fail(session);
	for (int side = settings->arguments.count == 1; side < SIDES; side++)
		objects |= session_conclude(session, &sides[side]) == EXIT_OBJECTION;
	say_notes(&session->messages, "warning", NULL, &comparison.warnings);
	return has_failing_regression(session, &comparison) || objects ? EXIT_OBJECTION
	                                                               : EXIT_WRITTEN;
}

static enum exit_status run(struct session *session)
{
	SCOPED(sides) struct sides sides = {0};

	return load(session, &sides) ? compare_sides(session, sides.views) : session_fail(session);
}

const struct command command_diff = {
	.name = "diff",
	.arguments = "BEFORE AFTER",
	.summary = "show what changed between two profiles or sets of runs, beyond noise",
	.formats = "svg|html|text|json|folded",
	.examples =
		"  coldflame diff monday.data tuesday.data -o change.svg\n"
		"  coldflame diff --format text --fail-on-regression 10 main-runs/ branch-runs/\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_GRAPH | OPTIONS_DIFF | OPTIONS_PAGE,
	.fewest_arguments = 1,
	.most_arguments = 2,
	.run = run,
};
