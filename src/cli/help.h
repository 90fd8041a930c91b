/* The text of --help. */
#pragma once

#include "cli/settings.h"

/* `commands` ends with null. */
void write_overview(const struct command *const *commands, struct text *out);
void write_command_help(const struct command *command, struct text *out);
