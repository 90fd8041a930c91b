/* Shortens names that arrive already readable: those of JIT compilers and of perf script text. */
#pragma once

#include "names/demangle.h"

/* Whatever is not recognised as a signature is kept whole. */
void tidy_name(struct bytes readable, enum name_style style, struct text *name);

/* A JVM's agent names an address "A->B->C" where C was inlined into B, and B into A. */
bool is_inline_chain(struct bytes readable);
/* Takes the outermost method from such a chain. */
struct bytes take_outermost_method(struct bytes *chain);
