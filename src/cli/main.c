#include <config.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/option_warnings.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/overwrite.h"

static const struct command *const commands[] = {
	&command_svg,   &command_fold,     &command_diff,     &command_top,
	&command_info,  &command_timeline, &command_annotate, &command_export,
	&command_batch, &command_fleet,    &command_pack,     &command_cache,
	NULL,
};

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (same_string((*command)->name, name))
			return *command;
	return NULL;
}

static enum exit_status print(struct text *text)
{
	bool ok = write_fully(STDOUT_FILENO, text_bytes(text));

	text_release(text);
	return ok ? EXIT_WRITTEN : EXIT_NO_RESULT;
}

/* Finds out before the work, rather than after it, that the result has nowhere to go. */
static bool check_output(struct session *session)
{
	const struct settings *settings = session->settings;

	protect_named_inputs(&session->inputs, settings);
	return !(settings->command->options & OPTIONS_OUTPUT) ||
	       output_is_safe(session, settings->output);
}

static enum exit_status run(const struct settings *settings)
{
	SCOPED(notes) struct notes warnings = {0};
	struct session session;

	warn_of_options(settings, &warnings);
	enum exit_status status = session_start(&session, settings) && check_output(&session)
	                                  ? settings->command->run(&session)
	                                  : session_fail(&session);

	/* A failure stays one line. */
	if (status == EXIT_WRITTEN || status == EXIT_OBJECTION ||
	    settings->command == &command_batch)
		say_notes(&session.messages, "warning", NULL, &warnings);
	messages_clear_progress(&session.messages);
	/* The kernel frees the symbol tables faster, but a leak checker must see that we can. */
	if (HAS_SANITIZERS)
		session_end(&session);
	return status;
}

static enum exit_status run_command(const struct command *command, char **words, size_t count)
{
	SCOPED(settings) struct settings settings = default_settings(command);
	struct messages messages = {0};
	struct text help = {0};
	struct error error;

	if (!parse_options(&settings, words, count, &error)) {
		say_error(&messages, "%s (see coldflame %s --help)", error.message, command->name);
		return EXIT_USAGE;
	}
	if (!settings.wants_help)
		return run(&settings);
	write_command_help(command, &help);
	return print(&help);
}

/* The words start with an option. A command among them is not to be taken for an input of svg. */
static enum exit_status run_without_leading_command(char **words, size_t count)
{
	const char *word = first_argument(words, count);

	if (!find_command(word) || access(word, F_OK) == 0)
		return run_command(&command_svg, words, count);
	say_error(&(struct messages){0},
	          "the command comes before the options: coldflame %s %s ...", word, words[0]);
	return EXIT_USAGE;
}

/* A bare word that names no file is more likely a mistyped command. */
static bool looks_like_command(const char *word)
{
	return !strpbrk(word, "./") && *word != '-' && access(word, F_OK) != 0;
}

/*
 * Otherwise the next file to be opened would get the number, and warnings would be written into it.
 * The stand-in can be neither read nor written, so using it fails as before.
 */
static bool occupy_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) != fd)
			return false;
	return true;
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : NULL;
	const struct command *command = find_command(first);
	struct messages messages = {0};
	struct text text = {0};

	if (!occupy_closed_descriptors())
		return EXIT_NO_RESULT;
	/* A failed write is reported like any other failure. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	report_shrinking_files();
	alloc_tune();
	if (command)
		return (int)run_command(command, argv + 2, (size_t)argc - 2);
	if (same_string(first, "--version") || same_string(first, "-V")) {
		text_add(&text, PACKAGE_STRING "\n");
		return (int)print(&text);
	}
	if (same_string(first, "help") && argc == 3 && find_command(argv[2])) {
		write_command_help(find_command(argv[2]), &text);
		return (int)print(&text);
	}
	if (same_string(first, "--help") || same_string(first, "-h") ||
	    same_string(first, "help")) {
		write_overview(commands, &text);
		return (int)print(&text);
	}
	if (!first) {
		say_error(&messages, "name a command or a file (see coldflame --help)");
		return EXIT_USAGE;
	}
	if (looks_like_command(first)) {
		say_error(&messages, "no such command or file: %s (see coldflame --help)", first);
		return EXIT_USAGE;
	}
	if (*first == '-')
		return (int)run_without_leading_command(argv + 1, (size_t)argc - 1);
	return (int)run_command(&command_svg, argv + 1, (size_t)argc - 1);
}
