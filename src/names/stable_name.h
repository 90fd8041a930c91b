/* The part of a function's name that stays the same from one build or run to the next. */
#pragma once

#include "base/text.h"

/* Leaves out clone suffixes such as .llvm.N, symbol versions, Rust hashes and JIT tiers. */
void stable_name(struct bytes name, struct text *stable);
