/* Options that are accepted, so that scripts go on working, but will not do what they say. */
#pragma once

#include "cli/settings.h"

/* Finds those that show in the command line alone, whatever the inputs are. */
void warn_of_options(const struct settings *settings, struct notes *warnings);
