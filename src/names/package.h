/* The namespace, package or crate that a function belongs to, as far as its name tells. */
#pragma once

#include "base/text.h"

/* Adds nothing if the name has none, as in C. tests/names/test_packages.py has examples. */
void add_package(struct text *out, struct bytes name);
