/* The options that change how an input is read, and so are fixed when it is stored. */
#pragma once

#include "cli/settings.h"

/* Adds those that were given, between spaces. */
void add_fixed_options(const struct settings *settings, struct text *words);
/* Fails if the source was stored with another choice of them. */
bool check_fixed_options(const struct settings *settings, const struct source *source,
                         struct error *error);
