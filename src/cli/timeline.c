#include "report/timeline.h"

#include "cli/output.h"
#include "cli/products.h"
#include "graph/heat_map.h"

static enum exit_status write_timeline(struct session *session)
{
	const struct settings *settings = session->settings;
	struct view_needs needs = TIMELINE_NEEDS;
	bool as_svg = session_format_is(session, "svg");
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	SCOPED(timeline) struct timeline timeline = {0};
	SCOPED(output) struct output output = {0};
	SCOPED(text) struct text arguments = {0};

	needs.wakers = !as_svg && session->options.query.measure != MEASURE_EVENT;
	if (!session_view(session, needs, &loaded) ||
	    !timeline_build(&timeline, &loaded.view, &session->error) ||
	    !output_open(session, as_svg ? ".timeline.svg" : NULL, &output))
		return session_fail(session);
	add_burst_arguments(settings, settings->arguments.items, settings->arguments.count,
	                    &arguments);
	struct timeline_report report = timeline_report_of(&loaded.view, &timeline, &arguments);

	if (as_svg)
		write_timeline_svg(&report, &output.writer);
	else if (session_format_is(session, "json"))
		write_timeline_json(&report, &output.writer);
	else
		write_timeline_text(&report, &output.terminal, &output.writer);
	return output_conclude(session, &output, &loaded.view);
}

static enum exit_status run(struct session *session)
{
	return session_format_is(session, "html") ? product_run("html", session)
	                                          : write_timeline(session);
}

const struct command command_timeline = {
	.name = "timeline",
	.arguments = "[INPUT...]",
	.summary = "show samples over time, and find bursts and stalls",
	.formats = "text|svg|html|json",
	.examples = "  coldflame timeline incident.data\n"
		    "  coldflame timeline incident.data -o heat.svg\n"
		    "  coldflame timeline --off-cpu sched.data\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_PAGE,
	.most_arguments = SIZE_MAX,
	.run = run,
};
