#include "cli/messages.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/writer.h"
#include "cli/advice.h"

#define SECONDS_BEFORE_PROGRESS 1.0
#define SECONDS_BETWEEN_UPDATES 0.1
#define ERASE_LINE "\r\033[K"

static void show_progress(struct progress *progress, const char *activity, u64 done, u64 total)
{
	struct messages *messages = (struct messages *)progress;
	SCOPED(text) struct text line = {0};

	if (!messages->on_terminal || messages->quiet || seconds_now() < messages->next_update)
		return;
	messages->next_update = seconds_now() + SECONDS_BETWEEN_UPDATES;
	messages->line_shown = true;
	text_format(&line, ERASE_LINE "coldflame: %s, %.0f MB", activity, (double)done / 1e6);
	if (total)
		text_format(&line, " of %.0f MB (%.0f%%)", (double)total / 1e6,
		            100 * share_of(done, total));
	write_fully(STDERR_FILENO, text_bytes(&line));
}

void messages_start(struct messages *messages, bool quiet)
{
	*messages = (struct messages){{show_progress},
	                              quiet,
	                              isatty(STDERR_FILENO) && !same_string(getenv("TERM"), "dumb"),
	                              false,
	                              seconds_now() + SECONDS_BEFORE_PROGRESS};
}

void messages_clear_progress(struct messages *messages)
{
	if (messages->line_shown)
		write_fully(STDERR_FILENO, bytes_of(ERASE_LINE));
	messages->line_shown = false;
}

static void say(struct messages *messages, struct bytes message, bool may_have_lines)
{
	SCOPED(text) struct text line = {0};

	text_add(&line, "coldflame: ");
	for (const u8 *end; may_have_lines && message.size &&
	                    (end = memmem(message.data, message.size, "\n  ", 3));) {
		size_t size = (size_t)(end - message.data);

		text_add_printable(&line, bytes_slice(message, 0, size));
		text_add_char(&line, '\n');
		message = bytes_from(message, size + 1);
	}
	text_add_printable(&line, message);
	text_add_char(&line, '\n');
	messages_clear_progress(messages);
	write_fully(STDERR_FILENO, text_bytes(&line));
}

void say_error(struct messages *messages, const char *format, ...)
{
	SCOPED(text) struct text message = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&message, format, arguments);
	va_end(arguments);
	say(messages, text_bytes(&message), false);
}

void say_note(struct messages *messages, const char *format, ...)
{
	SCOPED(text) struct text message = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&message, format, arguments);
	va_end(arguments);
	if (!messages->quiet)
		say(messages, text_bytes(&message), true);
}

void say_notes(struct messages *messages, const char *level, const char *subject,
               const struct notes *notes)
{
	vec_each(note, notes) {
		SCOPED(memory) char *words = note_in_words(note);

		if (subject)
			say_note(messages, "%s: %s: %s", level, subject, words);
		else
			say_note(messages, "%s: %s", level, words);
	}
}

/* The path in "start-end perms offset device inode path", if the range holds the address. */
static struct bytes mapped_path(struct bytes line, u64 address)
{
	u64 start, end;
	struct bytes first = take_until(&line, '-');

	if (!take_hex(&first, &start) || !take_hex(&line, &end) || address < start ||
	    address >= end)
		return (struct bytes){0};
	for (int field = 0; field < 4; field++)
		take_word(&line);
	return trim(line);
}

/* Uses only what is safe in a signal handler. */
static void on_bus_error(int signal, siginfo_t *details, void *context)
{
	int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	struct bytes path = {0};
	u8 line[4096];

	(void)signal, (void)context;
	for (size_t size = 0; !path.size && read(maps, line + size, 1) == 1;) {
		if (line[size] == '\n')
			path = mapped_path((struct bytes){line, size}, (uintptr_t)details->si_addr);
		else if (line[size] < ' ')
			line[size] = '?';
		size = line[size] == '\n' ? 0 : MIN(size + 1, sizeof(line) - 1);
	}
	write_fully(STDERR_FILENO, bytes_of("coldflame: "));
	write_fully(STDERR_FILENO, path.size ? path : bytes_of("an input"));
	write_fully(STDERR_FILENO,
	            bytes_of(": the file shrank or failed while it was being read\n"));
	_exit(1);
}

void report_shrinking_files(void)
{
	struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};

	sigaction(SIGBUS, &action, NULL);
}
