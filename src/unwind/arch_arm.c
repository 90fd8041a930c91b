#include "unwind/abi.h"
#include "unwind/exidx.h"
#include "unwind/thumb.h"

static bool rule_without_cfi(const struct code_place *place, struct rule *rule)
{
	if (!elf_plt_at(place->elf, place->address))
		return exidx_rule(place->elf, place->address, rule) || thumb_rule(place, rule);
	abi_rule_at_entry(&abi_arm, rule);
	return true;
}

const struct abi abi_arm = {
	.machine = EM_ARM,
	.word_size = 4,
	.register_count = 15,
	.perf_pc = 15,
	.stack_pointer = 13,
	.return_register = 14,
	.frame_pointer = NO_REGISTER, /* each compiler and instruction set has its own layout */
	.has_link_register = true,
	.mode_bit = 1,
	.rule_without_cfi = rule_without_cfi,
	.call_ends_at = arm_call_ends_at,
};
