#include "unwind/abi.h"

#define STUB_BYTES 16
#define AFTER_HEADER_PUSH 6
#define AFTER_STUB_PUSH 11
#define PUSH_IMMEDIATE 0x68

/* lld and mold write no CFI for the PLT. Before binding, a stub pushes one word and its header
 * another. */
static bool rule_for_plt(const struct code_place *place, struct rule *rule)
{
	const struct elf_file *elf = place->elf;
	u64 address = place->address;

	const struct section *plt = elf_plt_at(elf, address);
	const struct abi *abi = abi_for_machine(elf->machine);

	if (!plt)
		return false;
	u64 offset = address - plt->address, within = offset % STUB_BYTES;
	struct bytes stub = bytes_slice(plt->bytes, offset - within, STUB_BYTES);
	int pushed = 0;

	if (offset < STUB_BYTES && bytes_start_with(stub, "\xff") && same_string(plt->name, ".plt"))
		pushed = within < AFTER_HEADER_PUSH ? 1 : 2;
	else if (stub.size == STUB_BYTES && stub.data[AFTER_HEADER_PUSH] == PUSH_IMMEDIATE)
		pushed = within >= AFTER_STUB_PUSH;
	abi_rule_at_entry(abi, rule);
	rule->cfa.offset += pushed * abi->word_size;
	return true;
}

const struct abi abi_x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.register_count = 17,
	.perf_numbers = (const u8[]){0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
	.perf_pc = 8,
	.stack_pointer = 7,
	.return_register = 16,
	.frame_pointer = 6,
	.rule_without_cfi = rule_for_plt,
};

const struct abi abi_i386 = {
	.machine = EM_386,
	.word_size = 4,
	.register_count = 9,
	.perf_numbers = (const u8[]){0, 2, 3, 1, 7, 6, 4, 5, 8},
	.perf_pc = 8,
	.stack_pointer = 4,
	.return_register = 8,
	.frame_pointer = 5,
	.rule_without_cfi = rule_for_plt,
};
