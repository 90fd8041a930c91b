#include "report/top.h"

#include "cli/output.h"
#include "cli/unnamed_functions.h"
#include "report/call_tree.h"
#include "view/other_events.h"

#define ROWS_IN_TEXT 20
#define PERCENT_LIMIT_IN_TEXT_TREE 1

/* The pattern of --callers or --callees, or null. */
static const char *subject_of(const struct settings *settings)
{
	return settings->callers ? settings->callers : settings->callees;
}

/* `is_subject` has a place for each frame. */
static bool mark_subjects(struct session *session, const struct view *view, bool *is_subject)
{
	const char *source = subject_of(session->settings);
	struct pattern *pattern = pattern_create(bytes_of(source), false, &session->error);
	SCOPED(text) struct text widest = {0};
	bool any = false;

	session->is_usage_error = !pattern;
	if (!pattern)
		return false;
	for (u32 i = 0; i < view->frames.count; i++)
		is_subject[i] = frame_matches(view, &view->frames.items[i], pattern);
	pattern_destroy(pattern);
	/* A frame that was hidden, renamed or grouped is no longer in the tree. */
	for (size_t i = 1; i < view->tree.nodes.count && !any; i++)
		any = is_subject[view->tree.nodes.items[i].item];
	if (any)
		return true;
	list_widest_functions(view, &widest);
	return FAIL(&session->error, "%s: no function matches '%s'%s",
	            view->sources.items->source->name, source, text_string(&widest));
}

static bool rank_neighbours_of(struct session *session, struct top *top)
{
	SCOPED(memory) bool *is_subject = NEW_ARRAY(bool, top->view->frames.count);

	if (!mark_subjects(session, top->view, is_subject))
		return false;
	top->ranks = rank_neighbours(top->view, is_subject, session->settings->callers);
	return true;
}

static bool rank(struct session *session, struct top *top)
{
	static const char *const headings[] = {"function", "module", "line",
	                                       "address",  "thread", "package"};
	const struct settings *settings = session->settings;
	const char *subject = subject_of(settings);
	enum frame_detail detail = session->options.detail;

	top->heading = headings[detail];
	if (subject)
		top->heading = settings->callers ? "caller" : "callee";
	top->with_path = !subject && detail != BY_THREAD;
	if (subject)
		return rank_neighbours_of(session, top);
	top->ranks = detail == BY_THREAD ? rank_roots(top->view) : rank_functions(top->view);
	return true;
}

static enum rank_order order_of(const struct settings *settings)
{
	if (settings->order >= 0)
		return (enum rank_order)settings->order;
	return subject_of(settings) ? ORDER_BY_TOTAL : ORDER_BY_SELF;
}

static void apply_order_and_limit(const struct settings *settings, struct top *top)
{
	if (settings->order >= 0 || settings->percent_limit > 0)
		order_ranks(top->view, &top->ranks, order_of(settings),
		            settings->percent_limit / 100);
}

static bool rank_other_events(struct session *session, struct top *top)
{
	top->is_by_total = order_of(session->settings) == ORDER_BY_TOTAL;
	vec_each(other, &top->view->others) {
		struct view borrowed = view_of_other_event(top->view, other);
		struct top ranked = {&borrowed};

		if (!rank(session, &ranked)) {
			top_release(&ranked);
			return false;
		}
		vec_push(&top->others,
		         other_ranks_join(top->view, other, ranked.ranks, &top->ranks));
	}
	return true;
}

static bool write_result(struct session *session, struct top *top)
{
	bool as_text = session_format_is(session, "text");
	u64 limit = session->settings->limit == UINT64_MAX && as_text ? ROWS_IN_TEXT
	                                                              : session->settings->limit;
	SCOPED(output) struct output output = {0};

	apply_order_and_limit(session->settings, top);
	top->shown = limit ? MIN(limit, top->ranks.count) : top->ranks.count;
	if (!output_open(session, NULL, &output))
		return false;
	if (as_text)
		write_top_text(top, &output.terminal, &output.writer);
	else if (session_format_is(session, "json"))
		write_top_json(top, &output.writer);
	else
		write_top_csv(top, &output.writer);
	return output_commit(session, &output);
}

static bool write_list(struct session *session, const struct view *view)
{
	struct top top = {view, .how_to_show_all = "--limit 0 shows all"};
	bool ok = rank(session, &top) && rank_other_events(session, &top) &&
	          write_result(session, &top);

	top_release(&top);
	return ok;
}

static bool write_tree(struct session *session, const struct view *view)
{
	const struct settings *settings = session->settings;
	bool as_text = session_format_is(session, "text");
	double percent = settings->percent_limit;
	SCOPED(memory) bool *is_subject = NEW_ARRAY(bool, view->frames.count);
	SCOPED(output) struct output output = {0};
	struct call_tree tree = {view, .how_to_show_all = "--percent-limit 0 shows all"};

	if (percent < 0)
		percent = as_text ? PERCENT_LIMIT_IN_TEXT_TREE : 0;
	tree.options.least_share = percent / 100;
	tree.options.to_callers =
		settings->callers || (settings->graph.reverse && !settings->callees);
	if (settings->limit && settings->limit != UINT64_MAX) {
		tree.options.most_rows = settings->limit;
		tree.how_to_show_all = "--percent-limit 0 --limit 0 shows all";
	}
	if (subject_of(settings)) {
		if (!mark_subjects(session, view, is_subject))
			return false;
		tree.options.is_start = is_subject;
	}
	if (!output_open(session, NULL, &output))
		return false;
	tree.rows = call_tree_rows(view, &tree.options);
	if (as_text)
		write_call_tree_text(&tree, &output.terminal, &output.writer);
	else if (session_format_is(session, "json"))
		write_call_tree_json(&tree, &output.writer);
	else
		write_call_tree_csv(&tree, &output.writer);
	vec_free(&tree.rows);
	return output_commit(session, &output);
}

static enum exit_status run(struct session *session)
{
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	const struct view *view = &loaded.view;

	if (!session_view(session, (struct view_needs){.other_events = true}, &loaded))
		return session_fail(session);
	if (!(session->settings->as_tree ? write_tree(session, view) : write_list(session, view)))
		return session_fail(session);
	if (session_format_is(session, "text"))
		advise_splitting(session, view);
	return session_conclude(session, view);
}

const struct command command_top = {
	.name = "top",
	.arguments = "[INPUT...]",
	.summary = "list the widest functions, or print the call tree",
	.formats = "text|json|csv",
	.examples = "  coldflame top incident.data\n"
		    "  coldflame top --tree --by package incident.data\n"
		    "  coldflame top --callers '^malloc$' --time 2,2.3 incident.data\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_TOP | OPTIONS_RATIO,
	.most_arguments = SIZE_MAX,
	.run = run,
};
