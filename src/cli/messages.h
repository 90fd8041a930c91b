/* All that goes to standard error. Text from inputs is made printable on the way. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

struct messages {
	struct progress progress;
	bool quiet, on_terminal, line_shown;
	double next_update;
};

void messages_start(struct messages *messages, bool quiet);
void messages_clear_progress(struct messages *messages);

/* One line, even with -q. */
PRINTF_LIKE(2) void say_error(struct messages *messages, const char *format, ...);
PRINTF_LIKE(2) void say_note(struct messages *messages, const char *format, ...);
/* `subject` may be null. A note's own continuation lines stay lines. */
void say_notes(struct messages *messages, const char *level, const char *subject,
               const struct notes *notes);

/* Makes a mapped file that shrinks an error that names it, instead of a crash. */
void report_shrinking_files(void);
