#include "report/diff.h"
#include "cli/output.h"
#include "view/reshape.h"

/* With the symbols that were given for this side alone, before those for both. */
static bool load_side(struct session *session, int side, struct profile *profile)
{
	struct settings *settings = session->settings;
	struct symbol_options options = settings->symbols;
	struct symbol_store *shared = session->resources.symbols;
	SCOPED(vec) string_vec paths = {0};

	if (!settings->side_symbols[side].count)
		return session_load(session, &settings->arguments.items[side], 1, profile);
	vec_each(path, &settings->side_symbols[side])
		vec_push(&paths, *path);
	vec_each(path, &settings->symbols.paths)
		vec_push(&paths, *path);
	options.paths = paths;
	session->resources.symbols =
		symbol_store_create(&options, settings->spool_limit, &session->error);
	bool ok = session->resources.symbols &&
	          session_load(session, &settings->arguments.items[side], 1, profile);

	if (ok)
		symbol_store_damage(session->resources.symbols, &profile->sources.items->warnings);
	symbol_store_destroy(session->resources.symbols);
	session->resources.symbols = shared;
	return ok;
}

static bool load_columns(struct session *session, struct profile *sides)
{
	SCOPED(input) struct input input;

	if (!session_open(session, session->settings->arguments.items[0], &input))
		return false;
	if (input.kind == KIND_TEXT &&
	    !session_add(session, &input, COLUMN_FIRST, true, &sides[BEFORE]))
		return false;
	if (input.kind != KIND_TEXT ||
	    !same_string(sides[BEFORE].sources.items->format, "differential")) {
		session->is_usage_error = true;
		return FAIL(&session->error, "diff needs BEFORE and AFTER, or --time and one "
		                             "capture, or one file of two-column folded stacks");
	}
	return session_add(session, &input, COLUMN_LAST, true, &sides[AFTER]) &&
	       session_refine(session, &sides[BEFORE]) && session_refine(session, &sides[AFTER]);
}

/* The rest of the capture is what came before; the window is what came after. */
static bool load_window_and_rest(struct session *session, struct profile *sides)
{
	SCOPED(input) struct input input;

	if (!session_open(session, session->settings->arguments.items[0], &input))
		return false;
	for (int side = 0; side < SIDES; side++) {
		session->outside_window = side == BEFORE;
		if (!session_add(session, &input, COLUMN_LAST, false, &sides[side]) ||
		    !session_refine(session, &sides[side]))
			return false;
	}
	return true;
}

static bool load(struct session *session, struct profile *sides)
{
	if (session->settings->arguments.count == 1)
		return session->settings->time ? load_window_and_rest(session, sides)
		                               : load_columns(session, sides);
	return load_side(session, BEFORE, &sides[BEFORE]) &&
	       load_side(session, AFTER, &sides[AFTER]);
}

static bool write_result(struct session *session, const struct comparison *comparison)
{
	const struct side *sides = comparison->alignment.sides;
	bool as_html = session_format_is(session, "html"),
	     is_graph = as_html || session_format_is(session, "svg");
	SCOPED(output) struct output output = {0};
	SCOPED(graph) struct graph graph = {0};

	if (!output_open(session, !is_graph ? NULL : as_html ? ".diff.html" : ".diff.svg", &output))
		return false;
	if (is_graph) {
		graph_of_comparison(&graph, comparison, &session->settings->graph);
		write_svg(&graph, as_html, session->resources.pool, &output.writer);
	} else if (session_format_is(session, "folded")) {
		write_folded_pair(sides[BEFORE].profile, sides[AFTER].profile, comparison->scale,
		                  session->settings->marks, &output.writer);
	} else if (session_format_is(session, "json")) {
		write_diff_json(comparison, &output.writer);
	} else {
		write_diff_text(comparison, &output.terminal, &output.writer);
	}
	return output_commit(session, &output);
}

static bool has_failing_regression(struct session *session, const struct comparison *comparison)
{
	double limit = session->settings->failing_regression;

	vec_each(id, &comparison->regressions) {
		double change = relative_change(comparison, &comparison->functions[*id]);
		SCOPED(text) struct text words = {0};

		if (limit < 0 || 100 * change < limit)
			continue;
		add_change(&words, change);
		say_note(&session->messages, "--fail-on-regression %g objects: %s is %s", limit,
		         frame_name(&comparison->alignment.common, *id), text_string(&words));
		return true;
	}
	return false;
}

static enum exit_status compare_sides(struct session *session, struct profile *sides)
{
	const struct settings *settings = session->settings;
	SCOPED(comparison) struct comparison comparison = {0};
	bool objects = false;

	for (int side = 0; side < SIDES && settings->graph.reverse; side++)
		profile_reverse(&sides[side]);
	if (!compare(&comparison, &sides[BEFORE], &sides[AFTER], settings->comparison,
	             &session->error))
		return session_fail(session);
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
	struct profile sides[SIDES];

	session->settings->profile.keep_moments = true;
	for (int side = 0; side < SIDES; side++)
		profile_init(&sides[side]);
	enum exit_status status =
		load(session, sides) ? compare_sides(session, sides) : session_fail(session);

	for (int side = 0; side < SIDES; side++)
		profile_release(&sides[side]);
	return status;
}

const struct command command_diff = {
	.name = "diff",
	.arguments = "BEFORE AFTER",
	.summary = "show what changed between two profiles, beyond noise",
	.formats = "svg|html|text|json|folded",
	.examples =
		"  coldflame diff monday.data tuesday.data -o change.svg\n"
		"  coldflame diff --format text --fail-on-regression 10 main.data branch.data\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_GRAPH | OPTIONS_DIFF,
	.fewest_arguments = 1,
	.most_arguments = 2,
	.run = run,
};
