#include "unwind/abi.h"

static bool rule_for_plt(const struct code_place *place, struct rule *rule)
{
	const struct elf_file *elf = place->elf;
	u64 address = place->address;

	abi_rule_at_entry(&abi_s390x, rule);
	return elf_plt_at(elf, address);
}

const struct abi abi_s390x = {
	.machine = EM_S390,
	.word_size = 8,
	.register_count = 32,
	/* A leaf may keep integer registers in floating-point ones, which DWARF numbers oddly. */
	.perf_numbers =
		(const u8[]){0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                             16, 18, 20, 22, 17, 19, 21, 23, 24, 26, 28, 30, 25, 27, 29, 31},
	.perf_pc = 33,
	.stack_pointer = 15,
	.return_register = 14,
	.frame_pointer = NO_REGISTER,
	.cfa_bias = 160,
	.has_link_register = true,
	.rule_without_cfi = rule_for_plt,
};
