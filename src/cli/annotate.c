#include "cli/output.h"
#include "report/listing.h"

static enum exit_status run(struct session *session)
{
	struct settings *settings = session->settings;
	SCOPED(profile) struct profile profile;
	SCOPED(input) struct input input;
	SCOPED(analysis) struct analysis analysis = {0};
	SCOPED(annotation) struct annotation annotation = {0};
	SCOPED(output) struct output output = {0};

	settings->profile.keep_locations = true;
	settings->profile.detail = BY_FUNCTION;
	profile_init(&profile);
	if (!session_open(session,
	                  settings->arguments.count > 1 ? settings->arguments.items[1]
	                                                : "perf.data",
	                  &input) ||
	    !session_analyse(session, &input, &analysis, &profile) ||
	    !session_refine(session, &profile))
		return session_fail(session);
	if (!(annotate(&annotation, settings->arguments.items[0], &analysis, &profile,
	               &session->error) ||
	      FAIL_ABOUT(&session->error, input.name)) ||
	    !(input_is_unchanged(&input, &session->error) ||
	      FAIL_ABOUT(&session->error, input.name)) ||
	    !output_open(session, NULL, &output))
		return session_fail(session);
	if (session_format_is(session, "json"))
		write_listing_json(&annotation, &output.writer);
	else
		write_listing_text(&annotation, &profile,
		                   &(struct source_places){settings->source_folders,
		                                           settings->symbols.use_host},
		                   &output.terminal, &output.writer);
	return output_conclude(session, &output, &profile);
}

const struct command command_annotate = {
	.name = "annotate",
	.arguments = "FUNCTION [INPUT]",
	.summary = "show the samples of each instruction and source line of a function",
	.formats = "text|json",
	.examples = "  coldflame annotate parse_request incident.data --source-dir ~/src/server\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_ANNOTATE,
	.fewest_arguments = 1,
	.most_arguments = 2,
	.leading_words = 1,
	.run = run,
};
