#include "report/fleet.h"

#include "cli/fleet_differential.h"
#include "cli/fleet_reading.h"
#include "cli/output.h"

#define MOST_FUNCTIONS 50
#define INPUTS_NAMED 5

/* False if a capture cannot be read again by itself. */
static bool add_side(struct text *command, const struct fleet *fleet, const char *option,
                     const id_vec *captures)
{
	vec_each(index, captures) {
		const struct fleet_capture *capture = &fleet->captures.items[*index];
		const char *path = capture->origin ? capture->origin : capture->path;

		if (!can_be_read_again(path))
			return false;
		text_format(command, " %s ", option);
		text_add_shell_word(command, path);
	}
	return true;
}

static void add_commands(const struct settings *settings, const struct fleet *fleet,
                         fleet_finding_vec *findings)
{
	vec_each(finding, findings) {
		SCOPED(text) struct text command = {0};

		text_add(&command, "coldflame diff --format text");
		text_add_bytes(&command, text_bytes(&settings->reading_words));
		if (settings->time) {
			text_add(&command, " --time ");
			text_add_shell_word(&command, settings->time);
		}
		if (min_change_to_show(finding) > 0)
			text_format(&command, " --min-change %.1g", min_change_to_show(finding));
		if (add_side(&command, fleet, "--before", &finding->before_captures) &&
		    add_side(&command, fleet, "--after", &finding->after_captures))
			finding->command = string_copy(text_bytes(&command));
	}
}

/* Each of the notes starts with its file. */
static void leave_out_passed_files(struct fleet *fleet, const struct notes *passed)
{
	vec_each(note, passed) {
		const char *colon = strstr(note->text, ": ");
		SCOPED(memory)
		char *path = string_format("%.*s", (int)(colon - note->text), note->text);

		fleet_leave_out(fleet, path, colon + strlen(": "));
	}
}

static bool find_inputs(struct session *session, struct run_files *runs)
{
	vec_each(argument, &session->settings->arguments)
		if (!run_files_add(runs, *argument, &session->error))
			return false;
	SCOPED(interner) struct interner seen = {0};
	size_t kept = 0;

	/* One that counted twice would make its step seem more certain than it is. */
	vec_each(file, &runs->files) {
		output_protect(session, file->path);
		if (intern(&seen, bytes_of(file->path)) == kept)
			runs->files.items[kept++] = *file;
	}
	runs->files.count = kept;
	return output_is_safe(session, session->settings->output);
}

static bool refuse_empty_fleet(struct session *session, const struct fleet *fleet)
{
	const struct left_out_input *first = fleet->left_out.items;

	if (fleet->left_out.count == 1)
		return FAIL(&session->error, "%s: %s", first->path, first->reason);
	return FAIL(&session->error, "%s: %s; nor can any other input be used", first->path,
	            first->reason);
}

static bool list_functions(struct session *session, struct fleet *fleet,
                           const struct fleet_table *table, struct pattern *pattern)
{
	size_t matches = fleet_list_functions(fleet, table, pattern, MOST_FUNCTIONS);

	if (matches > MOST_FUNCTIONS)
		notes_add(&fleet->limits,
		          "--function matches %zu functions; the widest %d are listed", matches,
		          MOST_FUNCTIONS);
	return matches || FAIL(&session->error, "no function of any input matches '%s'",
	                       session->settings->function_pattern);
}

static void explain_labels(struct fleet *fleet, const struct fleet_builder *builder,
                           const struct fleet_labeller *labeller)
{
	if (intern_find(&builder->steps, bytes_of("")) != NO_ID)
		notes_add(&fleet->limits,
		          "an input has no date in its path and no wall clock; --step "
		          "takes the step from the path, as in --step 'build-(\\d+)'");
	if (labeller->has_guessed_host)
		notes_add(&fleet->limits,
		          "where an input records no host, its name stands in; --host "
		          "takes the host from the path");
}

static bool write_result(struct session *session, const struct fleet *fleet)
{
	SCOPED(output) struct output output = {0};
	struct fleet_differentials differentials = {session, fleet};
	bool is_page = session_format_is(session, "html");

	if (!output_open(session, is_page ? ".fleet.html" : NULL, &output))
		return false;
	if (is_page)
		write_fleet_page(fleet, differential_source_of(&differentials), &output.writer);
	else if (session_format_is(session, "json"))
		write_fleet_json(fleet, &output.writer);
	else if (session_format_is(session, "csv"))
		write_fleet_csv(fleet, &output.writer);
	else
		write_fleet_text(fleet, &output.terminal, &output.writer);
	return output_commit(session, &output);
}

static void warn_of_inputs(struct session *session, const struct fleet *fleet)
{
	const struct left_out_input *first = fleet->left_out.items;
	size_t flawed = 0;

	if (fleet->left_out.count == 1)
		say_note(&session->messages, "warning: left out %s: %s", first->path,
		         first->reason);
	else if (fleet->left_out.count)
		say_note(&session->messages, "warning: left out %zu inputs, such as %s: %s",
		         fleet->left_out.count, first->path, first->reason);
	vec_each(capture, &fleet->captures)
		if (capture->flaws && flawed++ < INPUTS_NAMED)
			say_note(&session->messages, "warning: %s: %s",
			         capture->origin ? capture->origin : capture->path, capture->flaws);
	if (flawed > INPUTS_NAMED)
		say_note(&session->messages, "warning: %zu more have flaws, which --json lists",
		         flawed - INPUTS_NAMED);
}

static enum exit_status conclude(const struct fleet_reading *reading, const struct fleet *fleet,
                                 size_t passed_files)
{
	struct session *session = reading->session;
	bool has_lost_input = fleet->left_out.count > passed_files;

	warn_of_inputs(session, fleet);
	say_notes(&session->messages, "warning", NULL, &reading->warnings);
	if (session_format_is(session, "csv"))
		say_notes(&session->messages, "note", NULL, &fleet->limits);
	if (session->settings->strict < 0 || !(reading->has_objection || has_lost_input))
		return EXIT_WRITTEN;
	say_note(&session->messages, "--strict=%g objects: %s", session->settings->strict,
	         has_lost_input
	                 ? "an input was left out"
	                 : "a capture was recovered, or has too much unresolved, cut or lost");
	return EXIT_OBJECTION;
}

static enum exit_status examine(struct session *session, struct fleet_labeller *labeller,
                                struct pattern *functions)
{
	const struct settings *settings = session->settings;
	SCOPED(run_files) struct run_files runs = {0};
	SCOPED(fleet) struct fleet fleet;
	SCOPED(fleet_builder) struct fleet_builder builder;
	SCOPED(fleet_reading) struct fleet_reading reading = {session, &runs, labeller, &builder};

	fleet_builder_start(&builder, &fleet);
	if (!find_inputs(session, &runs) || !read_fleet(&reading))
		return session_fail(session);
	if (fleet.captures.count)
		leave_out_passed_files(&fleet, &runs.left_out);
	if (!(fleet_builder_finish(&builder) || refuse_empty_fleet(session, &fleet)) ||
	    (functions && !list_functions(session, &fleet, &builder.table, functions)))
		return session_fail(session);
	fleet_find(&fleet, &builder.table, settings->comparison.min_change / 100);
	explain_labels(&fleet, &builder, labeller);
	add_commands(settings, &fleet, &fleet.changes);
	add_commands(settings, &fleet, &fleet.outliers);
	if (!write_result(session, &fleet))
		return session_fail(session);
	return conclude(&reading, &fleet, runs.left_out.count);
}

static enum exit_status run(struct session *session)
{
	const char *source = session->settings->function_pattern;
	SCOPED(fleet_labeller) struct fleet_labeller labeller;
	struct pattern *functions = NULL;

	session->is_usage_error =
		!fleet_labeller_start(&labeller, session->settings, &session->error);
	if (source && !session->is_usage_error) {
		functions = pattern_create(bytes_of(source), false, &session->error);
		session->is_usage_error = !(functions || FAIL_ABOUT(&session->error, "--function"));
	}
	enum exit_status status = session->is_usage_error ? session_fail(session)
	                                                  : examine(session, &labeller, functions);

	pattern_destroy(functions);
	return status;
}

const struct command command_fleet = {
	.name = "fleet",
	.arguments = "INPUT...",
	.summary = "find the day that something changed, and the host that is odd",
	.formats = "text|json|html|csv",
	.examples = "  coldflame fleet captures/ -s /srv/symbols\n"
		    "  coldflame fleet ci/ --step 'build-(\\d+)' --function '^parse_'\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_FLEET,
	.fewest_arguments = 1,
	.most_arguments = SIZE_MAX,
	.run = run,
};
