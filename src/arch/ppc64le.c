/* Little-endian 64-bit POWER. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/instruction_set.h"
#include "arch/signal_frame.h"
#include "base/cursor.h"

#define LINK_REGISTER 32 /* its index */
#define LONGEST_STUB 5   /* in instructions */

#define MOVE_R12_TO_COUNTER 0x7d8903a6
#define JUMP_TO_COUNTER 0x4e800420

#define GENERAL_REGISTERS                                                                          \
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,  \
		25, 26, 27, 28, 29, 30, 31

extern const struct arch arch_ppc64le;

static const u8 dwarf_numbers[] = {GENERAL_REGISTERS, 65};
/* Samples and signal frames both have the order of the kernel's struct pt_regs. */
static const u8 kernel_numbers[] = {GENERAL_REGISTERS, 36};

/* Two registers have been added over the years. */
static bool is_perf_register_mask(u64 mask)
{
	return (mask | BIT(43) | BIT(44)) == BIT(45) - 1;
}

static u32 instruction_at(const struct code_site *site, u64 address)
{
	struct cursor code = cursor_over(image_bytes_at(&site->image, address), site->image.swap);

	return cursor_u32(&code);
}

static bool prepares_jump(u32 instruction)
{
	return instruction == 0xf8410018 ||              /* std r2, 24(r1) */
	       instruction >> 16 == 0x3d82 ||            /* addis r12, r2, ... */
	       (instruction & 0xffe00003) == 0xe9800000; /* ld r12, ... */
}

/* The linker puts its stubs among the functions. Each ends in `mtctr r12` and `bctr`. */
static bool rule_for_stub(const struct code_site *site, struct rule *rule)
{
	u64 address = site->address;

	for (int i = 0; i < LONGEST_STUB && prepares_jump(instruction_at(site, address)); i++)
		address += 4;
	if (instruction_at(site, address) == JUMP_TO_COUNTER)
		address -= 4;
	arch_rule_at_entry(&arch_ppc64le, rule);
	return instruction_at(site, address) == MOVE_R12_TO_COUNTER &&
	       instruction_at(site, address + 4) == JUMP_TO_COUNTER;
}

static const struct trampoline trampolines[] = {
	/* addi r1, r1, 128; li r0, 172; sc. The ucontext has the registers 232 bytes in. */
	{MACHINE_CODE("\x80\x00\x21\x38\xac\x00\x00\x38\x02\x00\x00\x44"), 128 + 232,
         .popped_bytes = 128},
	{0},
};

static const struct signal_frame signal_frame = {trampolines, kernel_numbers, .pc_word = 32};

static bool is_branch(const char *mnemonic, bool has_one_operand)
{
	(void)has_one_operand;
	return *mnemonic == 'b';
}

static unsigned primary_opcode(struct bytes code)
{
	return code.size >= 4 ? code.data[3] >> 2 : 0;
}

/* Opcode 1 is the prefix of Power10. */
static size_t instruction_length(struct bytes code)
{
	return primary_opcode(code) == 1 ? 8 : 4;
}

/* Any branch with its link bit set. capstone has dozens of ids for them. */
static bool is_call(struct bytes code)
{
	unsigned opcode = primary_opcode(code);

	return (opcode == 16 || opcode == 18 || opcode == 19) && code.data[0] & 1;
}

static const struct instruction_set instructions = {
	.capstone_arch = CS_ARCH_PPC,
	.capstone_mode = CS_MODE_64,
	.lacks_big_endian = true,
	.shortest = 4,
	.longest_call = 4,
	.is_branch = is_branch,
	.length = instruction_length,
	.is_call_unknown_to_capstone = is_call,
};

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.uname_prefixes = NAMES("ppc64le"),
	.path_hints = NAMES("powerpc64le"),
	.is_perf_register_mask = is_perf_register_mask,
	.elf_machine = EM_PPC64,
	.word_size = 8,
	.largest_page = 64 * KIB,

	.register_count = COUNT_OF(dwarf_numbers),
	.dwarf_numbers = dwarf_numbers,
	.perf_numbers = kernel_numbers,
	.perf_pc = 32,
	.stack_pointer = 1,
	.return_register = LINK_REGISTER,
	.has_link_register = true,

	.frame_pointer = NO_REGISTER,
	.callers_may_lack_frames = true, /* glibc calls the vdso so */
	.signal_frame = &signal_frame,
	.rule_without_cfi = rule_for_stub,

	.chains_are_unreliable = true, /* a stray entry cannot always be found */
	.chain_has_stray_entries = true,
	.signal_trampolines =
		NAMES("__kernel_sigtramp_rt64", "__kernel_sigtramp_rt32", "__kernel_sigtramp32"),

	.instruction_sets = {&instructions},
};
