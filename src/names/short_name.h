/* Shortens a function's name in steps, so that its own name is the last thing to go. */
#pragma once

#include "base/text.h"

/* Each step includes those before it. tests/names/short_names.json has examples. */
enum shortening {
	WITHOUT_TEMPLATES,
	WITHOUT_NAMESPACES, /* but with the class of a method */
	WITHOUT_PATHS,      /* but with the name of the file */
	OWN_NAME_ONLY,      /* a lambda keeps the function that it is in */
};

/* What is not understood is kept. */
void add_short_name(struct text *out, struct bytes name, enum shortening step);
/* The longest form of a printable name that fits, or else its own name with an ellipsis. */
void add_fitted_name(struct text *out, const char *name, size_t width);
size_t own_name_width(const char *name);
