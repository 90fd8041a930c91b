#include "report/timeline.h"

#include "cli/output.h"
#include "cli/products.h"

static enum exit_status run(struct session *session)
{
	struct settings *settings = session->settings;
	bool as_svg = session_format_is(session, "svg");
	SCOPED(profile) struct profile profile;
	SCOPED(timeline) struct timeline timeline = {0};
	SCOPED(output) struct output output = {0};
	SCOPED(text) struct text arguments = {0};

	settings->profile.keep_moments = true;
	profile_init(&profile);
	if (!session_load_arguments(session, &profile) ||
	    !timeline_build(&timeline, &profile, &session->error) ||
	    !output_open(session, as_svg ? ".timeline.svg" : NULL, &output))
		return session_fail(session);
	add_burst_arguments(settings, settings->arguments.items, settings->arguments.count,
	                    &arguments);
	struct timeline_view view = {&profile, &timeline, text_string(&arguments)};

	if (as_svg)
		write_timeline_svg(&view, &output.writer);
	else if (session_format_is(session, "json"))
		write_timeline_json(&view, &output.writer);
	else
		write_timeline_text(&view, &output.terminal, &output.writer);
	return output_conclude(session, &output, &profile);
}

const struct command command_timeline = {
	.name = "timeline",
	.arguments = "[INPUT...]",
	.summary = "show samples over time, and find the bursts",
	.formats = "text|svg|json",
	.examples = "  coldflame timeline incident.data\n"
		    "  coldflame timeline incident.data -o heat.svg\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
