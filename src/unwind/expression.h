/* DWARF expressions, as far as CFI uses them: in PLTs, signal frames and realigned stacks. */
#pragma once

#include "unwind/registers.h"

/* Sets `is_value` if the result is the register's value, not the address where it is saved. */
bool expression_evaluate(const struct recipe *recipe, const struct registers *registers, u64 cfa,
                         struct stack_copy *stack, u64 *result, bool *is_value);
