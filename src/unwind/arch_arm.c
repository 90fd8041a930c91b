#include "unwind/abi.h"
#include "unwind/exidx.h"

static bool rule_without_cfi(const struct elf_file *elf, u64 address, struct rule *rule)
{
	if (!elf_plt_at(elf, address))
		return exidx_rule(elf, address, rule);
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
	.rule_for_stub = rule_without_cfi,
};
