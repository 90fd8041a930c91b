/* Writes the .cpuprofile of Chrome DevTools, in which all threads share one timeline. */
#pragma once

#include "formats/write_options.h"

/* The view must have kept its samples. Fails if JavaScript's numbers cannot hold their sum. */
bool write_cpuprofile(const struct view *view, const struct write_options *options,
                      struct writer *writer, struct error *error);
