/* 64-bit RISC-V. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/instruction_set.h"
#include "arch/signal_frame.h"

extern const struct arch arch_riscv64;

static bool is_perf_register_mask(u64 mask)
{
	return mask == BIT(32) - 1;
}

static bool rule_for_plt(const struct code_site *site, struct rule *rule)
{
	arch_rule_at_entry(&arch_riscv64, rule);
	return site_is_in_plt(site);
}

static const struct trampoline trampolines[] = {
	/* li a7, 139; ecall. The registers follow the siginfo and the start of the ucontext. */
	{MACHINE_CODE("\x93\x08\xb0\x08\x73\x00\x00\x00"), SIGINFO_BYTES + 176},
	{0},
};

/* There and in samples, the pc takes the place of x0. */
static const struct signal_frame signal_frame = {trampolines, .pc_word = 0};

#if CS_API_MAJOR >= 5
/* capstone prints a branch's distance, and not its target. */
static bool is_branch(const char *mnemonic, bool has_one_operand)
{
	(void)mnemonic;
	(void)has_one_operand;
	return false;
}

static size_t instruction_length(struct bytes code)
{
	return (code.data[0] & 3) == 3 ? 4 : 2;
}

static const struct instruction_set instructions = {
	.capstone_arch = CS_ARCH_RISCV,
	.capstone_mode = CS_MODE_RISCV64 | CS_MODE_RISCVC,
	.shortest = 2,
	.longest_call = 4,
	.calls = {RISCV_INS_JAL, RISCV_INS_JALR, RISCV_INS_C_JALR},
	.is_branch = is_branch,
	.length = instruction_length,
};
#endif

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.uname_prefixes = NAMES("riscv64"),
	.path_hints = NAMES("riscv64"),
	.is_perf_register_mask = is_perf_register_mask,
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.largest_page = 64 * KIB,

	.register_count = 32,
	.perf_pc = 0,
	.stack_pointer = 2,
	.return_register = 1,
	.has_link_register = true,

	.frame_pointer = 8,
	.frame_record_offset = -16,
	.frame_record_ends_at_cfa = true,
	.signal_frame = &signal_frame,
	.rule_without_cfi = rule_for_plt,

	/* A leaf may save half a frame record, and the kernel then follows a stale word. */
	.chains_are_unreliable = true,
	.signal_trampolines = NAMES("__vdso_rt_sigreturn"),

#if CS_API_MAJOR >= 5
	.instruction_sets = {&instructions},
#endif
	.plt_relocations = ".rela.plt",
	.plt_layouts = {{32, 16}},
};
