/*
 * The rule of nearly every frame, in eight bytes: the CFA is the stack or frame pointer plus a
 * constant, and the return address is saved near it. It says nothing of the other registers, which
 * only a rare rule needs.
 */
#pragma once

#include "arch/arch.h"
#include "arch/rule.h"

/* All zeros stands for a rule that is not plain. Offsets are from the CFA. */
struct plain_rule {
	u32 cfa_offset : 31;
	u32 from_frame_pointer : 1;
	int16_t return_offset;
	int16_t frame_offset; /* 0 if the frame pointer is left as it is */
};

/* A rule, and how far before and after the address that was asked about it holds too. */
struct plain_row {
	struct plain_rule rule;
	u64 before, after;
};

/* Not plain unless all of it fits. */
static inline struct plain_rule plain_rule_from(const struct arch *arch, u64 cfa_register,
                                                u64 cfa_offset, u64 return_offset, u64 frame_offset)
{
	struct plain_rule rule = {cfa_offset & INT32_MAX, cfa_register == arch->frame_pointer,
	                          (int16_t)return_offset, (int16_t)frame_offset};
	bool fits = rule.cfa_offset == cfa_offset && rule.return_offset == (i64)return_offset &&
	            rule.frame_offset == (i64)frame_offset;

	return fits && return_offset && arch->frame_pointer != NO_REGISTER &&
	                       (rule.from_frame_pointer || cfa_register == arch->stack_pointer)
	               ? rule
	               : (struct plain_rule){0};
}

static inline struct plain_rule plain_rule_of(const struct arch *arch, const struct rule *rule)
{
	i32 return_offset = 0, frame_offset = 0;
	bool is_plain = rule->kind == RULE_STEP && rule->trust == RULE_EXACT &&
	                !rule->is_signal_frame && rule->cfa.how == RECOVER_FROM_REGISTER &&
	                rule->return_register == arch->return_register;

	for (const struct recipe *recipe = rule->recipes; recipe < rule->recipes + rule->count;
	     recipe++) {
		if (recipe->target != arch->return_register &&
		    recipe->target != arch->frame_pointer)
			continue;
		is_plain &= recipe->how == RECOVER_FROM_STACK && recipe->offset;
		if (recipe->target == arch->frame_pointer)
			frame_offset = recipe->offset;
		else
			return_offset = recipe->offset;
	}
	return is_plain ? plain_rule_from(arch, rule->cfa.source, (u64)rule->cfa.offset,
	                                  (u64)return_offset, (u64)frame_offset)
	                : (struct plain_rule){0};
}

static inline void plain_rule_expand(const struct arch *arch, struct plain_rule plain,
                                     struct rule *rule)
{
	*rule = (struct rule){.return_register = arch->return_register};
	rule->cfa =
		register_plus(plain.from_frame_pointer ? arch->frame_pointer : arch->stack_pointer,
	                      (i32)plain.cfa_offset);
	if (plain.frame_offset)
		rule_save_at(rule, arch->frame_pointer, plain.frame_offset);
	rule_save_at(rule, arch->return_register, plain.return_offset);
}
