/* 64-bit ARM. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/instruction_set.h"
#include "arch/signal_frame.h"
#include "base/cursor.h"
#include "base/text.h"

#define STACK_POINTER 31
/* In the kernel's signal frame: the siginfo, the start of the ucontext, and the fault address. */
#define SAVED_REGISTERS (SIGINFO_BYTES + 176 + 8)

extern const struct arch arch_arm64, arch_arm;

/* For DWARF stacks, with or without SVE's vector length; or the link register alone. */
static bool is_perf_register_mask(u64 mask)
{
	return (mask & ~BIT(46)) == BIT(33) - 1 || mask == BIT(30);
}

static bool rule_for_plt(const struct code_site *site, struct rule *rule)
{
	arch_rule_at_entry(&arch_arm64, rule);
	return site_is_in_plt(site);
}

static const struct trampoline trampolines[] = {
	/* mov x8, #139; svc #0 */
	{MACHINE_CODE("\x68\x11\x80\xd2\x01\x00\x00\xd4"), SAVED_REGISTERS},
	{0},
};

static const struct signal_frame signal_frame = {trampolines, .pc_word = 32};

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
	.signal_frame = &signal_frame,
	.rule_without_cfi = rule_for_plt,

	.chain_lacks_leaf_caller = true,
	.interrupt_entries = NAMES("el1h_64_", "el1_irq"),

	.instruction_sets = {&instructions},
	.plt_relocations = ".rela.plt",
	.plt_layouts = {{32, 16}, {32, 24}},
};
