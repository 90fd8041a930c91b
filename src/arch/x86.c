/* x86-64 and i386. */
#include <elf.h>

#include "arch/arch.h"
#include "arch/instruction_set.h"
#include "arch/rule.h"
#include "arch/signal_frame.h"
#include "arch/x86_length.h"
#include "base/cursor.h"
#include "base/text.h"

#define STUB_BYTES 16
#define SHORT_STUB_BYTES 8
#define AFTER_HEADER_PUSH 6
#define AFTER_STUB_PUSH 11

#define PUSH_IMMEDIATE 0x68
#define DIRECT_CALL 0xe8
#define DIRECT_CALL_BYTES 5
#define INDIRECT_JUMP_BYTES 6

extern const struct arch arch_x86_64, arch_i386;

static bool is_perf_register_mask(u64 mask)
{
	return (mask & 0xffffff) == 0xff0fff;
}

/* Until it is bound, a stub pushes one word and the PLT's header another. */
static int words_pushed_in_plt(const struct code_section *plt, u64 address)
{
	u64 offset = address - plt->address, within = offset % STUB_BYTES;
	struct bytes stub = bytes_slice(plt->bytes, offset - within, STUB_BYTES);

	if (offset < STUB_BYTES && bytes_start_with(stub, "\xff") && same_string(plt->name, ".plt"))
		return within < AFTER_HEADER_PUSH ? 1 : 2;
	if (stub.size == STUB_BYTES && stub.data[AFTER_HEADER_PUSH] == PUSH_IMMEDIATE)
		return within < AFTER_STUB_PUSH ? 0 : 1;
	return 0;
}

/* lld and mold write no CFI for the PLT. */
static bool rule_for_plt(const struct arch *arch, const struct code_site *site, struct rule *rule)
{
	if (!site_is_in_plt(site))
		return false;
	arch_rule_at_entry(arch, rule);
	rule->cfa.offset += words_pushed_in_plt(&site->plt, site->address) * arch->word_size;
	return true;
}

static bool rule_for_plt_64(const struct code_site *site, struct rule *rule)
{
	return rule_for_plt(&arch_x86_64, site, rule);
}

static bool rule_for_plt_32(const struct code_site *site, struct rule *rule)
{
	return rule_for_plt(&arch_i386, site, rule);
}

/* Every linker lays stubs out its own way, but each stub jumps through its slot of the GOT. */
static size_t find_got_slots(const struct code_site *site, bool is_64_bit, u64 *slots)
{
	const struct code_section *plt = &site->plt;
	struct code_section got = image_section(&site->image, ".got.plt");
	bool is_short =
		plt->entry_size == SHORT_STUB_BYTES ||
		(same_string(plt->name, ".plt.got") && bytes_start_with(plt->bytes, "\xff"));
	u64 stub_size = is_short ? SHORT_STUB_BYTES : STUB_BYTES;
	u64 start = (site->address - plt->address) / stub_size * stub_size;
	struct bytes stub = bytes_slice(plt->bytes, start, stub_size);
	size_t count = 0;

	if (!got.name)
		got = image_section(&site->image, ".got");
	for (size_t at = 0; at + INDIRECT_JUMP_BYTES <= stub.size; at++) {
		u64 operand = (u64)(i64)(i32)load_u32(stub.data + at + 2, site->image.swap);
		bool is_direct = stub.data[at + 1] == 0x25;
		bool is_through_ebx = stub.data[at + 1] == 0xa3 && got.name;

		if (stub.data[at] != 0xff || (!is_direct && !is_through_ebx))
			continue;
		if (is_64_bit)
			slots[count++] = plt->address + start + at + INDIRECT_JUMP_BYTES + operand;
		else
			slots[count++] = (u32)(operand + (is_through_ebx ? got.address : 0));
	}
	return count;
}

static size_t find_got_slots_64(const struct code_site *site, u64 slots[MOST_GOT_SLOTS])
{
	return find_got_slots(site, true, slots);
}

static size_t find_got_slots_32(const struct code_site *site, u64 slots[MOST_GOT_SLOTS])
{
	return find_got_slots(site, false, slots);
}

static bool ends_in_direct_call(struct bytes code, u64 end, u64 *target)
{
	if (code.size < DIRECT_CALL_BYTES)
		return false;
	const u8 *call = code.data + code.size - DIRECT_CALL_BYTES;

	*target = end + (u64)(i64)(i32)load_u32(call + 1, HOST_IS_BIG_ENDIAN);
	return *call == DIRECT_CALL;
}

static bool is_branch(const char *mnemonic, bool has_one_operand)
{
	(void)has_one_operand;
	return *mnemonic == 'j' || strstr(mnemonic, "call") || strstr(mnemonic, "jmp");
}

static size_t length_64(struct bytes code)
{
	return x86_instruction_length(code, true);
}

static size_t length_32(struct bytes code)
{
	return x86_instruction_length(code, false);
}

/* New x86 instructions reuse the opcodes of old ones, with a prefix or in place of a nop. */
static bool is_misdecoded(const cs_insn *decoded)
{
	const u8 *escape = memchr(decoded->bytes, 0x0f, decoded->size);

	if (!escape || escape + 1 == decoded->bytes + decoded->size)
		return false;
	size_t prefix_size = (size_t)(escape - decoded->bytes);
	bool repeats = memchr(decoded->bytes, 0xf2, prefix_size) ||
	               memchr(decoded->bytes, 0xf3, prefix_size);

	switch (decoded->id) {
	case X86_INS_NOP:
		return escape[1] != 0x1f;
	case X86_INS_LFENCE:
	case X86_INS_MFENCE:
	case X86_INS_ENCLS:
		return prefix_size > 0;
	case X86_INS_RDRAND:
	case X86_INS_RDSEED:
	case X86_INS_VMMCALL:
	case X86_INS_WBINVD:
	case X86_INS_XSAVE:
	case X86_INS_XSAVE64:
	case X86_INS_XSAVEOPT:
	case X86_INS_XSAVEOPT64:
		return repeats;
	default:
		return false;
	}
}

static const struct instruction_set instructions_64 = {
	.capstone_arch = CS_ARCH_X86,
	.capstone_mode = CS_MODE_64,
	.syntax = CS_OPT_SYNTAX_ATT,
	.shortest = 1,
	.longest_call = 8,
	.calls = {X86_INS_CALL, X86_INS_LCALL},
	.is_branch = is_branch,
	.length = length_64,
	.is_misdecoded = is_misdecoded,
};

static const struct instruction_set instructions_32 = {
	.capstone_arch = CS_ARCH_X86,
	.capstone_mode = CS_MODE_32,
	.syntax = CS_OPT_SYNTAX_ATT,
	.shortest = 1,
	.longest_call = 8,
	.calls = {X86_INS_CALL, X86_INS_LCALL},
	.is_branch = is_branch,
	.length = length_32,
	.is_misdecoded = is_misdecoded,
};

static const struct trampoline trampolines_64[] = {
	/* mov $15, %rax; syscall. The stack pointer is at the ucontext. */
	{MACHINE_CODE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"), 40},
	{0},
};

static const struct trampoline trampolines_32[] = {
	/* pop %eax; mov $119, %eax; int $0x80. The registers follow the signal's number. */
	{MACHINE_CODE("\x58\xb8\x77\x00\x00\x00\xcd\x80"), 4, .popped_bytes = 4},
	/* mov $173, %eax; int $0x80. Three arguments and the siginfo precede the ucontext. */
	{MACHINE_CODE("\xb8\xad\x00\x00\x00\xcd\x80"), 12 + SIGINFO_BYTES + 20},
	{0},
};

static const struct signal_frame signal_frame_64 = {
	trampolines_64, (const u8[]){13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16},
	.pc_word = 16};

static const struct signal_frame signal_frame_32 = {
	trampolines_32, (const u8[]){11, 10, 9, 8, 7, 6, 5, 4, 14}, .pc_word = 14};

static const char *const interrupt_entries[] = {"asm_sysvec_",   "asm_common_interrupt",
                                                "asm_exc_",      "apic_timer_interrupt",
                                                "ret_from_intr", NULL};

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.uname_prefixes = NAMES("x86_64"),
	.path_hints = NAMES("x86_64", "x86-64"),
	.is_perf_register_mask = is_perf_register_mask,
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.largest_page = 4 * KIB,
	.partner = &arch_i386,

	.register_count = 17,
	.perf_numbers = (const u8[]){0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
	.perf_pc = 8,
	.stack_pointer = 7,
	.return_register = 16,

	.frame_pointer = 6,
	.frame_record_ends_at_cfa = true,
	.signal_frame = &signal_frame_64,
	.rule_without_cfi = rule_for_plt_64,

	.interrupt_entries = interrupt_entries,

	.instruction_sets = {&instructions_64},
	.ends_in_direct_call = ends_in_direct_call,
	.find_got_slots = find_got_slots_64,
};

const struct arch arch_i386 = {
	.name = "i686",
	.uname_prefixes = NAMES("i386", "i486", "i586", "i686"),
	.path_hints = NAMES("i386", "/ld-linux.so.2"),
	.elf_machine = EM_386,
	.word_size = 4,
	.largest_page = 4 * KIB,
	.partner = &arch_x86_64,

	.register_count = 9,
	.perf_numbers = (const u8[]){0, 2, 3, 1, 7, 6, 4, 5, 8},
	.perf_pc = 8,
	.stack_pointer = 4,
	.return_register = 8,

	.frame_pointer = 5,
	.frame_record_ends_at_cfa = true,
	.signal_frame = &signal_frame_32,
	.rule_without_cfi = rule_for_plt_32,

	.interrupt_entries = interrupt_entries,

	.instruction_sets = {&instructions_32},
	.ends_in_direct_call = ends_in_direct_call,
	.find_got_slots = find_got_slots_32,
};
