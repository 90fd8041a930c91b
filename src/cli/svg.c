#include "cli/output.h"
#include "profile/reshape.h"

static enum exit_status run(struct session *session)
{
	struct settings *settings = session->settings;
	bool as_html = session_format_is(session, "html");
	SCOPED(profile) struct profile profile;
	SCOPED(output) struct output output = {0};
	SCOPED(graph) struct graph graph = {0};

	settings->profile.keep_moments |= settings->graph.chronological;
	profile_init(&profile);
	if (!session_load_arguments(session, &profile) ||
	    !output_open(session, as_html ? ".html" : ".svg", &output))
		return session_fail(session);
	if (settings->graph.chronological && settings->graph.reverse)
		profile_reverse(&profile);
	graph_of_profile(&graph, &profile, &settings->graph);
	write_svg(&graph, as_html, &output.writer);
	return output_commit(session, &output) ? session_conclude(session, &profile)
	                                       : session_fail(session);
}

const struct command command_svg = {
	.name = "svg",
	.arguments = "[INPUT...]",
	.summary = "draw an icicle graph",
	.formats = "svg|html",
	.examples = "  coldflame svg perf.data -o out.svg\n"
		    "  coldflame svg --flame --title 'Checkout, Monday' prod.data.zst -s "
		    "symbols.tar.bz2 -o out.svg\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_GRAPH | OPTIONS_CHART,
	.most_arguments = SIZE_MAX,
	.run = run,
};
