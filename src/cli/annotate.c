#include "cli/output.h"
#include "ingest/disassembly.h"
#include "report/listing.h"

static bool annotate(struct session *session, const struct loaded_view *loaded,
                     const struct open_capture *capture, struct annotation *annotation)
{
	const struct settings *settings = session->settings;
	const struct profile *profile = loaded->collector.profiles.items[0];
	SCOPED(source_files) struct source_files sources = {&settings->source_folders};
	struct error *error = &session->error;

	if (!annotation_choose(annotation, settings->arguments.items[0], &loaded->view, profile,
	                       error) ||
	    !disassemble_function(&capture->ingestion, annotation->location, annotation->name,
	                          session_format_is(session, "json") ? NULL : &sources,
	                          &annotation->instructions, error))
		return false;
	vec_each(file, &sources.files)
		if (file->location)
			output_protect(session, file->location);
	annotation_count(annotation, &loaded->view, profile);
	return input_is_unchanged(&capture->input, error);
}

static enum exit_status run(struct session *session)
{
	const string_vec *arguments = &session->settings->arguments;
	struct view_options options = session->options;
	SCOPED(loaded_view) struct loaded_view loaded = {0};
	SCOPED(open_capture) struct open_capture capture;
	SCOPED(annotation) struct annotation annotation = {0};
	SCOPED(output) struct output output = {0};

	options.detail = BY_FUNCTION;
	loaded_view_start(&loaded, session, &options, (struct view_needs){.locations = true});
	if (!session_load_capture(session, arguments->count > 1 ? arguments->items[1] : "perf.data",
	                          &loaded.collector, &capture))
		return session_fail(session);
	if (!annotate(session, &loaded, &capture, &annotation)) {
		error_prefix(&session->error, capture.input.name);
		return session_fail(session);
	}
	if (!output_open(session, NULL, &output))
		return session_fail(session);
	if (session_format_is(session, "json"))
		write_listing_json(&annotation, &output.writer);
	else
		write_listing_text(&annotation, &loaded.view, &output.terminal, &output.writer);
	if (annotation.instructions.lacks_source)
		text_add(&output.writer.text,
		         "\nTo see the source, give its folder to --source-dir.\n");
	return output_conclude(session, &output, &loaded.view);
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
