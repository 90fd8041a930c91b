/* Which existing files an output must not replace. */
#pragma once

#include "cli/settings.h"
#include "input/file_set.h"

/* Adds the file, or the files of the capture in the folder. "-" is standard input. */
void protect_input(struct file_set *inputs, const char *path);
/* Adds every file that the command line names for reading. */
void protect_named_inputs(struct file_set *inputs, const struct settings *settings);

/*
 * Why the file must stay, such as "is a capture"; null if a result may take its place. A stored
 * profile is replaced only by another.
 */
const char *reason_to_keep(const struct file_set *inputs, const char *path, bool writes_cfp);
/* The same for the file that standard output was redirected to. */
const char *reason_to_keep_stdout(const struct file_set *inputs);
