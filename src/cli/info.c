#include "report/info.h"

#include "cli/output.h"

static enum exit_status run(struct session *session)
{
	struct profile_options *options = &session->settings->profile;
	SCOPED(profile) struct profile profile;
	SCOPED(input) struct input input;
	SCOPED(output) struct output output = {0};

	options->count_processes = true;
	options->no_inline = true;
	profile_init(&profile);
	if (!session_open(session, session->settings->arguments.items[0], &input) ||
	    !session_add(session, &input, COLUMN_LAST, !options->event && !options->selection,
	                 &profile) ||
	    !session_refine(session, &profile) || !output_open(session, NULL, &output))
		return session_fail(session);
	if (session_format_is(session, "json"))
		write_info_json(&profile, &output.writer);
	else
		write_info_text(&profile, &output.writer);
	return output_conclude(session, &output, &profile);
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
