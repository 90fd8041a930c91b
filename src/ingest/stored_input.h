/* Reads a stored profile, and adds the names that the symbol options supply. */
#pragma once

#include "ingest/load.h"

/*
 * Nothing is searched unless an option names a place. With `kept`, which gets the files that were
 * found, the input must have only one source; `command` is for the error if it has more.
 */
bool read_stored_input(const struct loader *loader, const struct input *input,
                       struct late_symbols *kept, const char *command, struct error *error);
