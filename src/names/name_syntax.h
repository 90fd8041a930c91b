/* Finds the parts of a readable name, whether of C++, Rust, Go, Java or .NET. */
#pragma once

#include "base/text.h"

/* CPython writes it before the name of each function. */
#define PYTHON_TAG "py::"

/* One of the names between "::", "." or "/". The members are offsets in the whole name. */
struct name_part {
	size_t start, end;
	bool has_arguments; /* of a template */
};

/* A return type may be before the first, and parameters or a place after the last. */
typedef VEC(struct name_part) name_part_vec;

/* There is at least one. */
name_part_vec split_name(struct bytes name);
void add_without_templates(struct text *out, struct bytes name);
bool starts_with_operator(struct bytes name);
