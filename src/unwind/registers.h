/* What an unwind rule is applied to: a frame's registers and the sampled copy of the stack. */
#pragma once

#include "arch/rule.h"
#include "base/cursor.h"

/* By the architecture's register indices. */
struct registers {
	u64 values[MOST_REGISTERS];
	u64 known; /* a mask */
	u64 pc;
};

/* The top of a thread's stack, as the sample holds it. */
struct stack_copy {
	struct bytes bytes;
	u64 start;
	size_t word_size;
	bool swap;
	u64 missed; /* the last address that could not be read */
};

static inline bool stack_read(struct stack_copy *stack, u64 address, u64 *value)
{
	if (!bytes_hold(stack->bytes, address - stack->start, stack->word_size)) {
		stack->missed = address;
		return false;
	}
	*value = load_sized(stack->bytes.data + (address - stack->start), stack->word_size,
	                    stack->swap);
	return true;
}

static inline bool register_read(const struct registers *registers, u64 number, u64 *value)
{
	if (number >= MOST_REGISTERS || !(registers->known >> number & 1))
		return false;
	*value = registers->values[number];
	return true;
}
