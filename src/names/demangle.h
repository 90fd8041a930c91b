/* Turns the names in symbol tables, maps and text into the names of frames. */
#pragma once

#include "base/text.h"

enum name_style {
	NAMES_SHORT, /* without the function's own return type, parameters and qualifiers */
	NAMES_PERF,  /* also without the suffixes that perf's demangler drops */
	NAMES_FULL,
};

/* Decodes C++, Rust and OCaml. Any other name, or one that does not decode, is kept as it is. */
void demangle(struct bytes symbol, enum name_style style, struct text *name);
/* Finishes a Rust name that was decoded as C++, and still has its escapes or hash. False for any
 * other. */
bool demangle_rest_of_rust(struct bytes readable, enum name_style style, struct text *name);
/* False, with nothing added, unless it is a symbol of OCaml's. */
bool demangle_ocaml(struct bytes symbol, struct text *name);
