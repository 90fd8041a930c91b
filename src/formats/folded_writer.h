/* Writes folded stacks: "thread;root;...;leaf weight", a line for each, sorted bytewise. */
#pragma once

#include "formats/write_options.h"

/* Never fails. */
bool write_folded(const struct view *view, const struct write_options *options,
                  struct writer *writer, struct error *error);
/*
 * Two weights on each line, with names that are the same in every build. Those of `before` are
 * multiplied by `scale`.
 */
void write_folded_pair(const struct view *before, const struct view *after, double scale,
                       struct marks marks, struct writer *writer);
