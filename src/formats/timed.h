/* The exports that have every sample, in time order. The view must have kept its samples. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

void write_speedscope(const struct view *view, struct writer *writer);
/* Fails if there are no times. */
bool write_script(const struct view *view, struct writer *writer, struct error *error);
