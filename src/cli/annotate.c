#include "cli/output.h"
#include "ingest/disassembly.h"
#include "report/listing.h"

/* A stored profile has lines without the binary. `why` says what the instructions would take. */
static bool fall_back_on_lines(const struct view *view, struct profile *profile,
                               struct source_files *sources, struct annotation *annotation,
                               const struct error *why)
{
	if (!annotation_count_lines(annotation, view, profile))
		return false;
	if (sources)
		add_source_text(sources, &annotation->instructions);
	notes_add_with(&profile->source.warnings, why->advice, "showing only lines; %s",
	               why->message);
	return true;
}

static bool annotate(struct session *session, const struct loaded_view *loaded,
                     const struct open_capture *capture, struct annotation *annotation)
{
	const struct settings *settings = session->settings;
	struct profile *profile = loaded->collector.profiles.items[0];
	SCOPED(source_files) struct source_files files = {&settings->source_folders};
	struct source_files *sources = session_format_is(session, "json") ? NULL : &files;
	struct error *error = &session->error;

	if (!annotation_choose(annotation, settings->arguments.items[0], &loaded->view, profile,
	                       error))
		return false;
	if (disassemble_function(capture, profile, annotation->location, annotation->name, sources,
	                         &annotation->instructions, error))
		annotation_count(annotation, &loaded->view, profile);
	else if (capture->input.kind == KIND_CFP &&
	         fall_back_on_lines(&loaded->view, profile, sources, annotation, error))
		*error = (struct error){0};
	else
		return false;
	vec_each(file, &files.files)
		if (file->location)
			output_protect(session, file->location);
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
	loaded_view_start(&loaded, session, &options,
	                  (struct view_needs){.locations = true, .other_events = true});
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
		write_listing_json(&annotation, &loaded.view, &output.writer);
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
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_ANNOTATE | OPTIONS_RATIO,
	.fewest_arguments = 1,
	.most_arguments = 2,
	.leading_words = 1,
	.run = run,
};
