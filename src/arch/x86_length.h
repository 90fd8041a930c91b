/* The length of an x86 instruction, which its encoding tells even where its meaning is unknown. */
#pragma once

#include "base/types.h"

/* Of the instruction that `code` starts with; 0 if it is cut short or can be none. */
size_t x86_instruction_length(struct bytes code, bool is_64_bit);
