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

/* Takes over the text. */
static void add_unless_recent(struct notes *notes, struct note note)
{
	for (size_t i = notes->count - MIN(notes->count, RECENT_NOTES); i < notes->count; i++) {
		if (same_string(notes->items[i].text, note.text)) {
			free(note.text);
			return;
		}
	}
	vec_push(notes, note);
}

void notes_add(struct notes *notes, const char *format, ...)
{
	struct text text = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&text, format, arguments);
	va_end(arguments);
	add_unless_recent(notes, (struct note){text_string(&text), NO_ADVICE});
}

void notes_add_with(struct notes *notes, enum advice advice, const char *format, ...)
{
	struct text text = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&text, format, arguments);
	va_end(arguments);
	add_unless_recent(notes, (struct note){text_string(&text), advice});
}

void notes_append(struct notes *notes, const char *subject, const struct notes *from)
{
	vec_each(note, from) {
		if (subject)
			notes_add_with(notes, note->advice, "%s: %s", subject, note->text);
		else
			notes_add_with(notes, note->advice, "%s", note->text);
	}
}

void notes_release(struct notes *notes)
{
	vec_each(note, notes)
		free(note->text);
	vec_free(notes);
}
