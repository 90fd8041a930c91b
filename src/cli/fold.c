#include "cli/output.h"

static enum exit_status run(struct session *session)
{
	SCOPED(profile) struct profile profile;
	SCOPED(output) struct output output = {0};

	profile_init(&profile);
	if (!session_load_arguments(session, &profile) || !output_open(session, NULL, &output))
		return session_fail(session);
	write_folded(&profile, session->settings->marks, &output.writer);
	return output_commit(session, &output) ? session_conclude(session, &profile)
	                                       : session_fail(session);
}

const struct command command_fold = {
	.name = "fold",
	.arguments = "[INPUT...]",
	.summary = "write folded stacks",
	.formats = "folded",
	.examples = "  coldflame fold perf.data > out.folded\n"
		    "  coldflame fold --perf-compat perf.data | diff - archived.folded\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
