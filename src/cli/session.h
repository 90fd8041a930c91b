/* What every command does around its own work: loading inputs, writing the result, and warning. */
#pragma once

#include "cli/messages.h"
#include "cli/settings.h"
#include "formats/text_input.h"
#include "ingest/ingestion.h"

struct session {
	struct settings *settings;
	struct messages messages;
	struct spool_options spooling;
	struct resources resources;
	struct error error; /* empty if a failure is to be silent */
	bool is_usage_error;
	struct selection selection;
	struct rewrite rewrite;
	bool outside_window; /* --time says what to leave out */
};

/* Needs session_end() even if it fails. */
bool session_start(struct session *session, struct settings *settings);
void session_end(struct session *session);
/* Prints the error. */
enum exit_status session_fail(struct session *session);

/* The format that was asked for, else the one that the output's name ends in, else the default. */
bool session_format_is(const struct session *session, const char *format);

/* Each needs its result released even if it fails. Errors name the input. */
bool session_open(struct session *session, const char *path, struct input *input);
/* For a command that needs more of a capture than its profile. */
bool session_analyse(struct session *session, const struct input *input, struct analysis *analysis,
                     struct profile *profile);

/* Adds one input to the profile; having no samples is no failure if `may_be_empty`. */
bool session_add(struct session *session, const struct input *input, enum column column,
                 bool may_be_empty, struct profile *profile);
/* Applies --time and the rules about frames, once all inputs are in. */
bool session_refine(struct session *session, struct profile *profile);
/* Merges the inputs into a profile that was just initialised, and refines it. */
bool session_load(struct session *session, const char *const *paths, size_t count,
                  struct profile *profile);
/* The same for the command's arguments. */
bool session_load_arguments(struct session *session, struct profile *profile);

/* Whether --strict does. */
bool session_objects(const struct session *session, const struct profile *profile);
/* Prints the warnings about the profile. The result is what --strict makes of it. */
enum exit_status session_conclude(struct session *session, const struct profile *profile);
