#include "ingest/pack.h"

#include "cli/output.h"

static enum exit_status run(struct session *session)
{
	SCOPED(profile) struct profile profile;
	SCOPED(input) struct input input;
	SCOPED(analysis) struct analysis analysis = {0};
	SCOPED(output) struct output output = {0};

	/* Whoever opens the pack may choose any event. */
	session->settings->profile.every_event = true;
	session->settings->profile.no_inline = true;
	session->settings->profile.like_perf = false;
	profile_init(&profile);
	if (!session_open(session, session->settings->arguments.items[0], &input) ||
	    !session_analyse(session, &input, &analysis, &profile) ||
	    !output_open_restricted(session, ".tar.zst", input.readers, &output))
		return session_fail(session);
	if (!write_pack(&analysis, output.writer.fd, &session->error)) {
		error_prefix(&session->error, output.path ? output.path : "stdout");
		return session_fail(session);
	}
	if (!input_is_unchanged(&input, &session->error)) {
		error_prefix(&session->error, input.name);
		return session_fail(session);
	}
	report_pack_gaps(&analysis, &vec_last(&profile.sources).warnings);
	return output_conclude(session, &output, &profile);
}

const struct command command_pack = {
	.name = "pack",
	.arguments = "[INPUT] -o FILE",
	.summary = "put a capture and every file that it needs into one archive",
	.formats = "pack",
	.examples = "  coldflame pack perf.data -o incident.tar.zst\n"
		    "  coldflame svg incident.tar.zst -o incident.svg\n",
	.options = OPTIONS_OUTPUT | OPTIONS_SYMBOLS | OPTIONS_RUN,
	.most_arguments = 1,
	.run = run,
};
