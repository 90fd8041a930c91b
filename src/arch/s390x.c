/* 64-bit IBM Z. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/instruction_set.h"
#include "arch/signal_frame.h"
#include "base/text.h"

extern const struct arch arch_s390x;

static bool is_perf_register_mask(u64 mask)
{
	return mask == BIT(34) - 1;
}

static bool rule_for_plt(const struct code_site *site, struct rule *rule)
{
	arch_rule_at_entry(&arch_s390x, rule);
	return site_is_in_plt(site);
}

static bool is_branch(const char *mnemonic, bool has_one_operand)
{
	(void)has_one_operand;
	return starts_with(mnemonic, "br") || strchr(mnemonic, 'j');
}

static size_t instruction_length(struct bytes code)
{
	static const u8 by_first_two_bits[] = {2, 4, 4, 6};

	return by_first_two_bits[code.data[0] >> 6];
}

static const struct instruction_set instructions = {
	.capstone_arch = CS_ARCH_SYSZ,
	.capstone_mode = CS_MODE_BIG_ENDIAN,
	.shortest = 2,
	.longest_call = 6,
	.calls = {SYSZ_INS_BRASL, SYSZ_INS_BRAS, SYSZ_INS_BASR},
	.is_branch = is_branch,
	.length = instruction_length,
};

/* A leaf may keep integer registers in floating-point ones, which DWARF numbers out of order. */
static const u8 perf_numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                  16, 18, 20, 22, 17, 19, 21, 23, 24, 26, 28, 30, 25, 27, 29, 31};

/* svc, an illegal instruction and padding. A frame starts with 160 bytes for callees. */
static const struct trampoline trampolines[] = {
	/* sigreturn: the registers follow the old mask and a pointer. */
	{MACHINE_CODE("\x0a\x77\x00\x00\x07\x07"), 160 + 16},
	/* rt_sigreturn: they follow one word, the siginfo and the start of the ucontext. */
	{MACHINE_CODE("\x0a\xad\x00\x00\x07\x07"), 160 + 8 + SIGINFO_BYTES + 40},
	{0},
};

/* The PSW and the general registers; the floating-point ones are from word 27. */
static const u8 signal_words[] = {2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17,
                                  27, 29, 31, 33, 28, 30, 32, 34, 35, 37, 39, 41, 36, 38, 40, 42};

static const struct signal_frame signal_frame = {trampolines, signal_words, .pc_word = 1};

const struct arch arch_s390x = {
	.name = "s390x",
	.uname_prefixes = NAMES("s390x"),
	.path_hints = NAMES("s390x", "/ld64.so.1"),
	.is_perf_register_mask = is_perf_register_mask,
	.elf_machine = EM_S390,
	.word_size = 8,
	.largest_page = 4 * KIB,

	.register_count = COUNT_OF(perf_numbers),
	.perf_numbers = perf_numbers,
	.perf_pc = 33,
	.stack_pointer = 15,
	.return_register = 14,
	.has_link_register = true,

	.cfa_above_stack_pointer = 160,
	.frame_pointer = NO_REGISTER,
	.may_lose_frame_pointer =
		true, /* the kernel does not always record floating-point registers */
	.signal_frame = &signal_frame,
	.rule_without_cfi = rule_for_plt,

	.interrupt_entries = NAMES("ext_int_handler", "io_int_handler", "pgm_check_handler"),

	.instruction_sets = {&instructions},
	.plt_relocations = ".rela.plt",
	.plt_layouts = {{32, 32}},
};
