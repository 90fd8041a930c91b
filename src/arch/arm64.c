/* 64-bit ARM. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/instruction_set.h"
#include "arch/rule.h"
#include "base/cursor.h"
#include "base/text.h"

#define STACK_POINTER 31
/* In the kernel's signal frame: the siginfo, the start of the ucontext, and the fault address. */
#define SAVED_REGISTERS (128 + 176 + 8)

extern const struct arch arch_arm64, arch_arm;

/* For DWARF stacks, with or without SVE's vector length; or the link register alone. */
static bool is_perf_register_mask(u64 mask)
{
	return (mask & ~BIT(46)) == BIT(33) - 1 || mask == BIT(30);
}

/* The vdso's trampoline has no CFI. It is `mov x8, #139` (rt_sigreturn) and `svc #0`. */
static bool is_sigreturn(const struct code_image *image, u64 address)
{
	struct bytes code = image_bytes_at(image, address);
	bool swap = HOST_IS_BIG_ENDIAN;

	return code.size >= 8 && load_u32(code.data, swap) == 0xd2801168 &&
	       load_u32(code.data + 4, swap) == 0xd4000001;
}

static bool rule_for_stub(const struct code_site *site, struct rule *rule)
{
	const struct code_image *image = &site->image;
	u64 address = site->address;

	if (site_is_in_plt(site)) {
		arch_rule_at_entry(&arch_arm64, rule);
		return true;
	}
	/* The address is a return address less one, either instruction, or just after them. */
	if (!is_sigreturn(image, address + 1) && !is_sigreturn(image, address) &&
	    !is_sigreturn(image, address - 4) && !is_sigreturn(image, address - 8))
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

static bool is_branch(const char *mnemonic, bool has_one_operand)
{
	return starts_with(mnemonic, "cb") || starts_with(mnemonic, "tb") ||
	       (*mnemonic == 'b' && has_one_operand);
}

/* blraa, blrab, blraaz and blrabz, which capstone 4 does not know. */
static bool is_authenticated_call(struct bytes code)
{
	struct cursor word = cursor_over(code, HOST_IS_BIG_ENDIAN);

	return (cursor_u32(&word) & 0xfefff800) == 0xd63f0800;
}

static const struct instruction_set instructions = {
	.capstone_arch = CS_ARCH_ARM64,
	.capstone_mode = CS_MODE_ARM,
	.shortest = 4,
	.longest_call = 4,
	.calls = {ARM64_INS_BL, ARM64_INS_BLR},
	.is_branch = is_branch,
	.is_call_unknown_to_capstone = is_authenticated_call,
};

const struct arch arch_arm64 = {
	.name = "aarch64",
	.uname_prefixes = NAMES("aarch64", "arm64", "armv8"),
	.path_hints = NAMES("aarch64"),
	.is_perf_register_mask = is_perf_register_mask,
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.largest_page = 64 * KIB,
	.partner = &arch_arm,

	.signs_pointers = true,

	.register_count = 32,
	.perf_pc = 32,
	.stack_pointer = STACK_POINTER,
	.return_register = 30,
	.has_link_register = true,

	.frame_pointer = 29,
	.rule_without_cfi = rule_for_stub,

	.chain_lacks_leaf_caller = true,
	.interrupt_entries = NAMES("el1h_64_", "el1_irq"),

	.instruction_sets = {&instructions},
	.plt_relocations = ".rela.plt",
	.plt_layouts = {{32, 16}, {32, 24}},
};
