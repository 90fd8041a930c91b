#include "unwind/abi.h"

#define STACK_POINTER 31
/* In the kernel's signal frame: the siginfo, the start of the ucontext, and the fault address. */
#define SAVED_REGISTERS (128 + 176 + 8)

/* The vdso's trampoline has no CFI. It is `mov x8, #139` (rt_sigreturn) and `svc #0`. */
static bool is_sigreturn(const struct elf_file *elf, u64 address)
{
	struct bytes code = elf_bytes_at(elf, address);
	bool swap = HOST_IS_BIG_ENDIAN;

	return code.size >= 8 && load_u32(code.data, swap) == 0xd2801168 &&
	       load_u32(code.data + 4, swap) == 0xd4000001;
}

static bool rule_for_stub(const struct code_place *place, struct rule *rule)
{
	const struct elf_file *elf = place->elf;
	u64 address = place->address;

	if (elf_plt_at(elf, address)) {
		abi_rule_at_entry(&abi_arm64, rule);
		return true;
	}
	/* Reached as a return address less one, at either instruction, or inside the system call.
	 */
	if (!is_sigreturn(elf, address + 1) && !is_sigreturn(elf, address) &&
	    !is_sigreturn(elf, address - 4) && !is_sigreturn(elf, address - 8))
		return false;
	/* The interrupted pc needs a register to land in, and x0 is of no use to any caller. */
	*rule = (struct rule){.return_register = 0,
	                      .is_signal_frame = true,
	                      .cfa = register_plus(STACK_POINTER, SAVED_REGISTERS)};
	for (unsigned number = 1; number <= STACK_POINTER; number++)
		rule_save_at(rule, number, (i32)number * 8);
	rule_save_at(rule, 0, (STACK_POINTER + 1) * 8);
	return true;
}

const struct abi abi_arm64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.register_count = 32,
	.perf_pc = 32,
	.stack_pointer = STACK_POINTER,
	.return_register = 30,
	.frame_pointer = 29,
	.has_link_register = true,
	.signs_pointers = true,
	.rule_without_cfi = rule_for_stub,
};
