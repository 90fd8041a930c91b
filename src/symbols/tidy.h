/* Shortens names that arrive already readable: those of JIT compilers and of perf script text. */
#pragma once

#include "symbols/demangle.h"

/* Whatever is not recognised as a signature is kept whole. */
void tidy_name(struct bytes readable, enum name_style style, struct text *name);
