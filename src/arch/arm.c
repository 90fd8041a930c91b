/* 32-bit ARM, with its two instruction sets. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/arm_exidx.h"
#include "arch/arm_thumb.h"
#include "arch/instruction_set.h"
#include "arch/signal_frame.h"
#include "base/text.h"

/* In a ucontext: its start, then the trap number, the error code and the old mask. */
#define SAVED_REGISTERS (20 + 12)

extern const struct arch arch_arm, arch_arm64;

static bool rule_without_cfi(const struct code_site *site, struct rule *rule)
{
	if (!site_is_in_plt(site))
		return exidx_rule(&site->image, site->address, rule) || thumb_rule(site, rule);
	arch_rule_at_entry(&arch_arm, rule);
	return true;
}

/* Each puts sigreturn (119) or rt_sigreturn (173) in r7, and runs `svc #0`. */
static const struct trampoline trampolines[] = {
	{MACHINE_CODE("\x77\x70\xa0\xe3\x00\x00\x00\xef"), SAVED_REGISTERS}, /* ARM */
	{MACHINE_CODE("\xad\x70\xa0\xe3\x00\x00\x00\xef"), SIGINFO_BYTES + SAVED_REGISTERS},
	{MACHINE_CODE("\x4f\xf0\x77\x07\x00\xdf"), SAVED_REGISTERS}, /* Thumb-2 */
	{MACHINE_CODE("\x4f\xf0\xad\x07\x00\xdf"), SIGINFO_BYTES + SAVED_REGISTERS},
	{MACHINE_CODE("\x77\x27\x00\xdf"), SAVED_REGISTERS}, /* Thumb */
	{MACHINE_CODE("\xad\x27\x00\xdf"), SIGINFO_BYTES + SAVED_REGISTERS},
	{0},
};

static const struct signal_frame signal_frame = {trampolines, .pc_word = 15};

static bool is_branch(const char *mnemonic, bool has_one_operand)
{
	return starts_with(mnemonic, "cb") || (*mnemonic == 'b' && has_one_operand);
}

static size_t thumb_length(struct bytes code)
{
	return code.size > 1 && code.data[1] >= 0xe8 ? 4 : 2;
}

static const struct instruction_set arm_instructions = {
	.capstone_arch = CS_ARCH_ARM,
	.capstone_mode = CS_MODE_ARM,
	.shortest = 4,
	.longest_call = 4,
	.calls = {ARM_INS_BL, ARM_INS_BLX},
	.is_branch = is_branch,
};

static const struct instruction_set thumb_instructions = {
	.capstone_arch = CS_ARCH_ARM,
	.capstone_mode = CS_MODE_THUMB,
	.shortest = 2,
	.longest_call = 4,
	.calls = {ARM_INS_BL, ARM_INS_BLX},
	.is_branch = is_branch,
	.length = thumb_length,
};

const struct arch arch_arm = {
	.name = "armv7l",
	.uname_prefixes = NAMES("arm"),
	.path_hints = NAMES("armhf", "arm-linux"),
	.elf_machine = EM_ARM,
	.word_size = 4,
	.largest_page = 64 * KIB,
	.partner = &arch_arm64,

	.mode_bit = 1,

	.register_count = 15,
	.perf_pc = 15,
	.stack_pointer = 13,
	.return_register = 14,
	.has_link_register = true,

	.frame_pointer = NO_REGISTER, /* each compiler and instruction set has its own layout */
	.signal_frame = &signal_frame,
	.rule_without_cfi = rule_without_cfi,
	.call_ends_at = arm_call_ends_at,

	/* Even an arm64 kernel follows a frame layout that hardly any program has. */
	.chains_are_unreliable = true,
	.interrupt_entries = NAMES("__irq_svc", "__dabt_svc"),
	.signal_trampolines = NAMES("__default_sa_restorer", "__default_rt_sa_restorer"),

	.instruction_sets = {&arm_instructions, &thumb_instructions},
	.plt_relocations = ".rel.plt",
	.plt_layouts = {{20, 12}, {32, 16}},
};
