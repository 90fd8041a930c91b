/* How to decode one instruction set with capstone, and where capstone needs help. */
#pragma once

#include <capstone.h>

#include "base/types.h"

struct instruction_set {
	cs_arch capstone_arch;
	cs_mode capstone_mode;
	cs_opt_value syntax;       /* 0 for capstone's default */
	bool lacks_big_endian;     /* big-endian files hold their instructions in another order */
	u8 shortest, longest_call; /* in bytes */
	unsigned calls[4];         /* capstone's ids of the call instructions */

	/* Whether the last operand, if it is a number, is a target. capstone's groups miss many. */
	bool (*is_branch)(const char *mnemonic, bool has_one_operand);

	/* The rest may be null. */
	/* Of the instruction that `code` starts with, or 0 if none can. Else all are `shortest`. */
	size_t (*length)(struct bytes code);
	bool (*is_misdecoded)(const cs_insn *decoded);
	bool (*is_call_unknown_to_capstone)(struct bytes code);
};
