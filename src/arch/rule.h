/* How to get from a frame's registers to its caller's: one row of CFI, reduced for speed. */
#pragma once

#include <elfutils/libdw.h>

#include "base/types.h"

/* Thirty-two general registers, a link register and a column for the pc in signal frames. */
#define MOST_REGISTERS 34

enum recovery {
	RECOVER_FROM_STACK,    /* saved at the CFA plus `offset` */
	RECOVER_FROM_CFA,      /* it is the CFA plus `offset` */
	RECOVER_FROM_REGISTER, /* it is register `source` plus `offset` */
	RECOVER_BY_EXPRESSION,
};

/* How to recover one register, or the CFA. No padding, so that rules can be compared as bytes. */
struct recipe {
	u8 target, source;
	u16 how;
	i32 offset; /* for an expression, the number of operations */
	const Dwarf_Op *operations;
};

enum rule_kind {
	RULE_STEP,
	RULE_OUTERMOST,
	RULE_UNKNOWN, /* the file says nothing about this code */
	RULE_NO_FILE,
};

enum rule_trust {
	RULE_EXACT,
	RULE_EXACT_AT_CALLS, /* it may be wrong in a prologue or epilogue */
	RULE_GUESSED,
	RULE_GUESSED_FOR_CALLERS, /* it holds only if the function calls others */
};

struct rule {
	u16 kind, count;
	u8 return_register;
	bool is_signal_frame;
	u8 trust;
	bool saves_return; /* some recipe is for the return register */
	struct recipe cfa;
	struct recipe recipes[MOST_REGISTERS];
};

static inline void rule_add(struct rule *rule, struct recipe recipe)
{
	size_t at = 0;

	while (at < rule->count && rule->recipes[at].target != recipe.target)
		at++;
	rule->recipes[at] = recipe;
	rule->count = (u16)MAX(rule->count, at + 1);
	rule->saves_return |= recipe.target == rule->return_register;
}

static inline void rule_save_at(struct rule *rule, unsigned target, i32 offset)
{
	rule_add(rule, (struct recipe){
			       .target = (u8)target, .how = RECOVER_FROM_STACK, .offset = offset});
}

static inline struct recipe register_plus(unsigned source, i32 offset)
{
	return (struct recipe){
		.source = (u8)source, .how = RECOVER_FROM_REGISTER, .offset = offset};
}

/* Once it is saved, the register may hold the return address of a later call. */
static inline bool rule_returns_by_link_register(const struct rule *rule)
{
	return rule->kind == RULE_STEP && !rule->saves_return;
}
