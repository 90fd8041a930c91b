/* Where a command's result goes. */
#pragma once

#include "base/new_file.h"
#include "cli/findings.h"
#include "report/terminal.h"

struct output {
	struct writer writer;
	char *path;      /* null for standard output */
	bool was_chosen; /* by us, to keep it off a terminal */
	struct new_file file;
	struct terminal terminal;
};

struct terminal describe_stdout(void);

/* Makes it an input that no output may replace. Those on the command line are, from the start. */
void output_protect(struct session *session, const char *path);
/*
 * Whether the file, or standard output for null or "-", may be replaced or removed. Opening an
 * output asks this; asking earlier saves the work.
 */
bool output_is_safe(struct session *session, const char *path);

/*
 * `suffix` is that of a format which does not belong on a terminal, else null. Needs
 * output_release() even if it fails.
 */
bool output_open(struct session *session, const char *suffix, struct output *output);
/* The same for a copy of what only `readers` may read. */
bool output_open_restricted(struct session *session, const char *suffix, struct readers readers,
                            struct output *output);
/* The same for a path that is not the user's -o, and whose suffix is that of its format. */
bool output_open_path(struct session *session, const char *path, struct output *output);
bool output_commit(struct session *session, struct output *output);
/* Commits it, and then ends the command. */
enum exit_status output_conclude(struct session *session, struct output *output,
                                 const struct view *view);
void output_release(struct output *output);
