/* Writes every sample in time order, as perf script prints it. */
#pragma once

#include "formats/write_options.h"

/* The view must have kept its samples. Fails if they have no times. */
bool write_script(const struct view *view, const struct write_options *options,
                  struct writer *writer, struct error *error);
