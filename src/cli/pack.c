#include "ingest/pack.h"

#include "cli/output.h"

static enum exit_status run(struct session *session)
{
	/* Whoever opens the pack may choose any event. */
	const struct view_options options = {.query.takes_every_event = true,
	                                     .hides_inlined = true};
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	SCOPED(open_capture) struct open_capture capture;
	SCOPED(output) struct output output = {0};

	loaded_view_start(&loaded, session, &options, (struct view_needs){0});
	if (!session_load_capture(session, session->settings->arguments.items[0], &loaded.collector,
	                          &capture) ||
	    !output_open_restricted(session, ".tar.zst", capture.input.readers, &output))
		return session_fail(session);
	if (!write_pack(&capture.ingestion, output.writer.fd, &session->error)) {
		error_prefix(&session->error, output.path ? output.path : "stdout");
		return session_fail(session);
	}
	if (!input_is_unchanged(&capture.input, &session->error)) {
		error_prefix(&session->error, capture.input.name);
		return session_fail(session);
	}
	report_pack_gaps(&capture.ingestion, &loaded.collector.profiles.items[0]->source.warnings);
	return output_conclude(session, &output, &loaded.view);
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
