/* Errors and warnings travel as values; only cli/ prints them. Both may hold raw bytes. */
#pragma once

#include "base/vec.h"

/* What would help, where that is a command-line option. Only cli/ knows their names. */
enum advice {
	NO_ADVICE,
	ADVICE_CHOOSE_EVENT,
	ADVICE_CHOOSE_LIKE_EVENTS,
	ADVICE_CHOOSE_GUEST,
	ADVICE_FIELD_OPTIONS,
	ADVICE_RECORD_EVERY_SWITCH,
	ADVICE_RECORD_CLOCK,
	ADVICE_RECORD_WAITS,
	ADVICE_RECORD_WAIT_ENDS,
	ADVICE_RECORD_WAKERS,
	ADVICE_RECORD_LATENCY,
	ADVICE_ABOUT_CONDITION,
	ADVICE_ABOUT_SCALE,
	ADVICE_ADD_VMLINUX,
	ADVICE_GIVE_BINARY,
	ADVICE_HOLDS_SYMBOLS,
	ADVICE_MAY_HOLD_SYMBOLS,
	ADVICE_GIVE_TO_SYMBOLS,
	ADVICE_GIVE_SPLIT_DWARF,
	ADVICE_ABOUT_DEBUGINFOD,
	ADVICE_ABOUT_MERGE,
	ADVICE_ABOUT_TIMEOUT,
	ADVICE_OTHER_OUT_DIR,
	ADVICE_COUNT,
};

struct error {
	char message[1024];
	enum advice advice;
};

PRINTF_LIKE(2) void error_set(struct error *error, const char *format, ...);
/* Puts "subject: " before the message. */
void error_prefix(struct error *error, const char *subject);

/* For `return FAIL(error, ...)` in a function that returns success. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITH(error, help, ...) (error_set(error, __VA_ARGS__), (error)->advice = (help), false)
#define FAIL_ABOUT(error, subject) (error_prefix(error, subject), false)

/* A sentence for the user. */
struct note {
	char *text;
	enum advice advice;
};

/* All zeros is an empty list. */
struct notes {
	struct note *items;
	size_t count, capacity;
};

/* A note that is already there is not added again. */
PRINTF_LIKE(2) void notes_add(struct notes *notes, const char *format, ...);
PRINTF_LIKE(3)
void notes_add_with(struct notes *notes, enum advice advice, const char *format, ...);
/* Copies `from`, each note behind "subject: " unless that is null. */
void notes_append(struct notes *notes, const char *subject, const struct notes *from);
void notes_release(struct notes *notes);
