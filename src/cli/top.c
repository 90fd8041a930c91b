#include "report/top.h"

#include "cli/output.h"

#define ROWS_IN_TEXT 20

static bool rank_neighbours_of(struct session *session, const char *source, struct top *top)
{
	const struct view *view = top->view;
	struct pattern *pattern = pattern_create(bytes_of(source), false, &session->error);
	SCOPED(memory) bool *is_subject = NEW_ARRAY(bool, view->frames.count);
	SCOPED(text) struct text widest = {0};
	bool any = false;

	session->is_usage_error = !pattern;
	for (u32 i = 0; pattern && i < view->frames.count; i++)
		any |= is_subject[i] = pattern_matches(pattern, bytes_of(frame_name(view, i)));
	pattern_destroy(pattern);
	if (session->is_usage_error)
		return false;
	top->ranks = rank_neighbours(view, is_subject, source == session->settings->callers);
	list_widest_functions(view, &widest);
	return any || FAIL(&session->error, "%s: no function matches '%s'%s",
	                   view->sources.items->source->name, source, text_string(&widest));
}

static bool rank(struct session *session, struct top *top)
{
	static const char *const headings[] = {"function", "module", "line", "address", "thread"};
	const struct settings *settings = session->settings;
	const char *subject = settings->callers ? settings->callers : settings->callees;
	enum frame_detail detail = session->options.detail;

	top->heading = headings[detail];
	if (subject)
		top->heading = settings->callers ? "caller" : "callee";
	top->with_path = !subject && detail != BY_THREAD;
	if (subject)
		return rank_neighbours_of(session, subject, top);
	top->ranks = detail == BY_THREAD ? rank_roots(top->view) : rank_functions(top->view);
	return true;
}

static bool write_result(struct session *session, struct top *top)
{
	bool as_text = session_format_is(session, "text");
	u64 limit = session->settings->limit == UINT64_MAX && as_text ? ROWS_IN_TEXT
	                                                              : session->settings->limit;
	SCOPED(output) struct output output = {0};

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

static enum exit_status run(struct session *session)
{
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	struct top top = {&loaded.view, .how_to_show_all = "--limit 0 shows all"};
	bool ok = session_view(session, (struct view_needs){0}, &loaded) && rank(session, &top) &&
	          write_result(session, &top);

	vec_free(&top.ranks);
	return ok ? session_conclude(session, &loaded.view) : session_fail(session);
}

const struct command command_top = {
	.name = "top",
	.arguments = "[INPUT...]",
	.summary = "list the widest functions, self and total",
	.formats = "text|json|csv",
	.examples = "  coldflame top incident.data\n"
		    "  coldflame top --callers '^malloc$' --time 2,2.3 incident.data\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_TOP,
	.most_arguments = SIZE_MAX,
	.run = run,
};
