/* Where a command's result goes. */
#pragma once

#include "cli/session.h"
#include "formats/terminal.h"
#include "input/new_file.h"

struct output {
	struct writer writer;
	char *path;      /* null for standard output */
	bool was_chosen; /* by us, to keep it off a terminal */
	struct new_file file;
	struct terminal terminal;
};

/* Refuses an -o that would overwrite an input, before any work is done. */
bool output_is_safe(struct session *session, const char *path);

/*
 * `suffix` is that of a format which does not belong on a terminal, else null. Needs
 * output_release() even if it fails.
 */
bool output_open(struct session *session, const char *suffix, struct output *output);
/* The same for a path that is not the user's -o. */
bool output_open_path(struct session *session, const char *path, struct output *output);
bool output_commit(struct session *session, struct output *output);
/* Commits it, and then ends the command. */
enum exit_status output_conclude(struct session *session, struct output *output,
                                 const struct profile *profile);
void output_release(struct output *output);
