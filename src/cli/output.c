#include "cli/output.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_COLUMNS 80

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_capture(const char *path)
{
	SCOPED(blob) struct blob blob;
	struct error ignored;

	return blob_open(path, &blob, &ignored) && kind_of(blob.bytes) == KIND_CAPTURE;
}

bool output_is_safe(struct session *session, const char *path)
{
	struct stat target, input;

	if (!path || stat(path, &target) || !S_ISREG(target.st_mode))
		return true;
	SCOPED(memory) char *folder = parent_folder(path);
	SCOPED(memory) char *header = string_format("%s/data", folder);

	vec_each(argument, &session->settings->arguments)
		if ((strcmp(*argument, "-") == 0 ? fstat(STDIN_FILENO, &input)
		                                 : stat(*argument, &input)) == 0 &&
		    same_file(&input, &target))
			return FAIL(&session->error, "%s: is an input, and will not be overwritten",
			            path);
	/* It may be the only copy, and `svg -o perf.data` is an easy slip. */
	if (is_capture(path) || (stream_number(path_base(path)) != NO_ID && is_capture(header)))
		return FAIL(&session->error, "%s: is a capture, and will not be overwritten", path);
	return true;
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

static struct terminal describe_stdout(void)
{
	const char *no_color = getenv("NO_COLOR");
	struct winsize size = {0};

	if (!isatty(STDOUT_FILENO))
		return (struct terminal){.width = SIZE_MAX};
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct terminal){size.ws_col ? size.ws_col : USUAL_COLUMNS,
	                         !(no_color && *no_color) && !same_string(getenv("TERM"), "dumb")};
}

bool output_open_path(struct session *session, const char *path, struct output *output)
{
	*output = (struct output){.path = string_copy(bytes_of(path)), .terminal.width = SIZE_MAX};
	if (!new_file_create(path, &output->file, &session->error))
		return FAIL_ABOUT(&session->error, path);
	output->writer.fd = output->file.fd;
	return true;
}

bool output_open(struct session *session, const char *suffix, struct output *output)
{
	const char *path = session->settings->output;

	*output = (struct output){.writer.fd = STDOUT_FILENO, .terminal = describe_stdout()};
	messages_clear_progress(&session->messages);
	if (path && !same_string(path, "-"))
		return output_open_path(session, path, output);
	if (path || !suffix || !isatty(STDOUT_FILENO))
		return true;
	SCOPED(memory) char *chosen = name_after_input(session->settings, suffix);

	return output_is_safe(session, chosen) && output_open_path(session, chosen, output) &&
	       (output->was_chosen = true);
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
                                 const struct profile *profile)
{
	return output_commit(session, output) ? session_conclude(session, profile)
	                                      : session_fail(session);
}

void output_release(struct output *output)
{
	if (output->path)
		new_file_release(&output->file);
	free(output->path);
	text_release(&output->writer.text);
}
