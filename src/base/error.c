#include "base/error.h"

#include <stdio.h>

#include "base/text.h"

/* A damaged input can repeat a complaint without end; recent notes are enough to compare with. */
#define RECENT_NOTES 64

void error_set(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	error->advice = NO_ADVICE;
}

void error_prefix(struct error *error, const char *subject)
{
	struct error cause = *error;

	/* The cause matters more than the start of a very long path. */
	error_set(error, "%s: %s", subject + (strlen(subject) > 400 ? strlen(subject) - 400 : 0),
	          cause.message);
	error->advice = cause.advice;
}

void notes_add(struct notes *notes, const char *format, ...)
{
	struct text note = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&note, format, arguments);
	va_end(arguments);
	for (size_t i = notes->count - MIN(notes->count, RECENT_NOTES); i < notes->count; i++) {
		if (same_string(notes->items[i], text_string(&note))) {
			text_release(&note);
			return;
		}
	}
	vec_push(notes, text_string(&note));
}

void notes_append(struct notes *notes, const char *subject, const struct notes *from)
{
	vec_each(note, from) {
		if (subject)
			notes_add(notes, "%s: %s", subject, *note);
		else
			notes_add(notes, "%s", *note);
	}
}

void notes_release(struct notes *notes)
{
	vec_each(note, notes)
		free(*note);
	vec_free(notes);
}
