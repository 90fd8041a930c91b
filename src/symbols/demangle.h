/* Turns the names in symbol tables, maps and text into the names of frames. */
#pragma once

#include "base/text.h"

enum name_style {
	NAMES_SHORT, /* without the function's own return type, parameters and qualifiers */
	NAMES_PERF,  /* also without the suffixes that perf's demangler drops */
	NAMES_FULL,
};

/* C++ and Rust are decoded; any other name, or one that does not decode, is kept as it is. */
void demangle(struct bytes symbol, enum name_style style, struct text *name);
