#include "cli/output.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/format_choice.h"
#include "cli/overwrite.h"

#define USUAL_COLUMNS 80

void output_protect(struct session *session, const char *path)
{
	protect_input(&session->inputs, path);
}

static bool is_stdout(const char *path)
{
	return !path || same_string(path, "-");
}

static bool check_path(struct session *session, const char *path, bool writes_cfp)
{
	const struct file_set *inputs = &session->inputs;
	const char *reason = is_stdout(path) ? reason_to_keep_stdout(inputs)
	                                     : reason_to_keep(inputs, path, writes_cfp);

	if (!reason)
		return true;
	if (is_stdout(path))
		return FAIL(&session->error, "stdout: %s, and will not be written to", reason);
	return FAIL(&session->error, "%s: %s, and will not be overwritten", path, reason);
}

/* Only a name that the user gave may replace an earlier .cfp. */
static bool is_named_for_cfp(const struct session *session, const char *path)
{
	const struct settings *settings = session->settings;

	if (same_string(path, settings->batch.merge))
		return same_string(merge_format(path), "cfp");
	return same_string(path, settings->output) && session_format_is(session, "cfp");
}

bool output_is_safe(struct session *session, const char *path)
{
	return check_path(session, path, is_named_for_cfp(session, path));
}

/* In the current directory, since the input's may be an archive that is not to be touched. */
static char *name_after_input(const struct settings *settings, const char *suffix)
{
	const char *input = vec_last(&settings->arguments);
	struct bytes name = without_compression_suffix(
		bytes_of(same_string(input, "-") ? "stdin" : path_base(input)));

	if (bytes_end_with(name, "/"))
		name.size--;
	if (bytes_end_with(name, ".data"))
		name.size -= strlen(".data");
	return string_format("%.*s%s", (int)name.size, name.data, suffix);
}

struct terminal describe_stdout(void)
{
	const char *no_color = getenv("NO_COLOR");
	struct winsize size = {0};

	if (!isatty(STDOUT_FILENO))
		return (struct terminal){.width = SIZE_MAX};
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct terminal){size.ws_col ? size.ws_col : USUAL_COLUMNS,
	                         !(no_color && *no_color) && !same_string(getenv("TERM"), "dumb")};
}

static bool open_file(struct session *session, const char *path, struct readers readers,
                      struct output *output)
{
	*output = (struct output){.terminal.width = SIZE_MAX};
	output->path = string_copy(bytes_of(path));
	if (!new_file_create_restricted(path, readers, &output->file, &session->error))
		return FAIL_ABOUT(&session->error, path);
	output->writer.fd = output->file.fd;
	return true;
}

bool output_open_path(struct session *session, const char *path, struct output *output)
{
	*output = (struct output){0};
	return check_path(session, path, ends_with(path, ".cfp")) &&
	       open_file(session, path, EVERY_READER, output);
}

bool output_open_restricted(struct session *session, const char *suffix, struct readers readers,
                            struct output *output)
{
	const char *path = session->settings->output;

	*output = (struct output){.writer.fd = STDOUT_FILENO, .terminal = describe_stdout()};
	messages_clear_progress(&session->messages);
	if (!is_stdout(path))
		return output_is_safe(session, path) && open_file(session, path, readers, output);
	if (path || !suffix || !isatty(STDOUT_FILENO))
		return output_is_safe(session, NULL) &&
		       (restrict_to_readers(STDOUT_FILENO, readers, &session->error) ||
		        FAIL_ABOUT(&session->error, "stdout"));
	SCOPED(memory) char *chosen = name_after_input(session->settings, suffix);

	if (!output_is_safe(session, chosen) || !open_file(session, chosen, readers, output))
		return false;
	output->was_chosen = true;
	return true;
}

bool output_open(struct session *session, const char *suffix, struct output *output)
{
	return output_open_restricted(session, suffix, EVERY_READER, output);
}

bool output_commit(struct session *session, struct output *output)
{
	const char *name = output->path ? output->path : "stdout";

	/* Whoever closed the pipe has all that they wanted. */
	if (!writer_flush(&output->writer) && output->writer.failure == EPIPE)
		return FAIL(&session->error, "%s", "");
	if (output->writer.failure)
		return FAIL(&session->error, "%s: %s", name, strerror(output->writer.failure));
	if (output->path && !new_file_commit(&output->file, &session->error))
		return FAIL_ABOUT(&session->error, name);
	if (output->was_chosen)
		say_note(&session->messages, "wrote %s", name);
	return true;
}

enum exit_status output_conclude(struct session *session, struct output *output,
                                 const struct view *view)
{
	return output_commit(session, output) ? session_conclude(session, view)
	                                      : session_fail(session);
}

void output_release(struct output *output)
{
	if (output->path)
		new_file_release(&output->file);
	free(output->path);
	text_release(&output->writer.text);
}
