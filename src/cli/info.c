#include "report/info.h"

#include "cli/output.h"

static enum exit_status run(struct session *session)
{
	struct view_options options = session->options;
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	SCOPED(output) struct output output = {0};

	/* No function is shown, so inlined ones matter only to the filters. */
	options.hides_inlined |= !rules_have_filters(options.rules);
	loaded_view_start(&loaded, session, &options,
	                  (struct view_needs){.processes = true, .unlike_sources = true});
	if (!session_load(session, session->settings->arguments.items, 1, &loaded.collector) ||
	    !output_open(session, NULL, &output))
		return session_fail(session);
	if (session_format_is(session, "json"))
		write_info_json(&loaded.view, &output.writer);
	else
		write_info_text(&loaded.view, &output.writer);
	return output_conclude(session, &output, &loaded.view);
}

const struct command command_info = {
	.name = "info",
	.arguments = "[INPUT]",
	.summary = "say what was recorded, and how far it can be trusted",
	.formats = "text|json",
	.examples = "  coldflame info incident.data\n"
		    "  coldflame info --json incident.data | jq '.modules[] | select(.status == "
		    "\"missing\")'\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = 1,
	.run = run,
};
