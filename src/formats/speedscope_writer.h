/* Writes speedscope's format, with one profile for each thread, all on one time axis. */
#pragma once

#include "formats/write_options.h"

/* The view must have kept its samples. Never fails. */
bool write_speedscope(const struct view *view, const struct write_options *options,
                      struct writer *writer, struct error *error);
