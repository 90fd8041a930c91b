#include "objfile/disassembler.h"

#include <capstone.h>

#include "base/cursor.h"
#include "base/lines.h"
#include "base/text.h"
#include "objfile/x86_length.h"

#define MOST_MODES 2

struct instruction_set {
	u16 machine;
	cs_arch arch;
	cs_mode mode;
	u8 shortest, longest_call;
	unsigned calls[4]; /* ids of instructions */
};

/* A file can mix the sets of its machine. */
static const struct instruction_set sets[] = {
	{EM_X86_64, CS_ARCH_X86, CS_MODE_64, 1, 8, {X86_INS_CALL, X86_INS_LCALL}},
	{EM_386, CS_ARCH_X86, CS_MODE_32, 1, 8, {X86_INS_CALL, X86_INS_LCALL}},
	{EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, 4, 4, {ARM64_INS_BL, ARM64_INS_BLR}},
	{EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, 4, 4, {ARM_INS_BL, ARM_INS_BLX}},
	{EM_ARM, CS_ARCH_ARM, CS_MODE_THUMB, 2, 4, {ARM_INS_BL, ARM_INS_BLX}},
	{EM_S390,
         CS_ARCH_SYSZ,
         CS_MODE_BIG_ENDIAN,
         2,
         6,
         {SYSZ_INS_BRASL, SYSZ_INS_BRAS, SYSZ_INS_BASR}},
};

struct decoder {
	const struct instruction_set *set;
	csh handle;
	cs_insn *instruction;
};

struct disassembler {
	const struct elf_file *elf;
	struct decoder decoders[MOST_MODES];
	size_t count;
	struct text undecoded;
};

struct disassembler *disassembler_create(const struct elf_file *elf)
{
	struct disassembler *disassembler = NEW(struct disassembler);

	disassembler->elf = elf;
	for (size_t i = 0; i < COUNT_OF(sets) && elf->has_code; i++) {
		struct decoder decoder = {.set = &sets[i]};

		if (sets[i].machine != elf->machine ||
		    cs_open(sets[i].arch, sets[i].mode, &decoder.handle) != CS_ERR_OK)
			continue;
		if (sets[i].arch == CS_ARCH_X86)
			cs_option(decoder.handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
		if (!(decoder.instruction = cs_malloc(decoder.handle)))
			out_of_memory();
		disassembler->decoders[disassembler->count++] = decoder;
	}
	if (disassembler->count)
		return disassembler;
	free(disassembler);
	return NULL;
}

void disassembler_destroy(struct disassembler *disassembler)
{
	if (!disassembler)
		return;
	text_release(&disassembler->undecoded);
	for (size_t i = 0; i < disassembler->count; i++) {
		cs_free(disassembler->decoders[i].instruction, 1);
		cs_close(&disassembler->decoders[i].handle);
	}
	free(disassembler);
}

/* capstone's groups miss many branches of s390x and ARM, but a target is always the last operand.
 */
static u64 direct_target(const struct decoder *decoder)
{
	const cs_insn *decoded = decoder->instruction;
	const char *name = decoded->mnemonic;
	struct bytes operands = bytes_of(decoded->op_str), last = take_last_word(&operands);
	bool branches =
		*name == 'j' || strstr(name, "call") || strstr(name, "jmp") ||
		starts_with(name, "cb") || starts_with(name, "tb") ||
		(decoder->set->arch == CS_ARCH_SYSZ
	                 ? starts_with(name, "br") || strchr(name, 'j')
	                 : decoder->set->arch != CS_ARCH_X86 && *name == 'b' && !operands.size);
	u64 target;

	last = bytes_from(last, bytes_start_with(last, "#"));
	return branches && bytes_start_with(last, "0x") && take_hex(&last, &target) && !last.size
	               ? target
	               : 0;
}

/* As the encoding tells it, or 0 if it does not. `code` is not empty. */
static size_t encoded_length(const struct instruction_set *set, struct bytes code)
{
	/* By the first two bits. */
	static const u8 s390_lengths[] = {2, 4, 4, 6};

	if (set->arch == CS_ARCH_X86)
		return x86_instruction_length(code, set->mode == CS_MODE_64);
	if (set->arch == CS_ARCH_SYSZ)
		return s390_lengths[code.data[0] >> 6];
	if (set->mode == CS_MODE_THUMB)
		return code.size > 1 && code.data[1] >= 0xe8 ? 4 : 2;
	return set->shortest;
}

/* New x86 instructions reuse the opcodes of old ones, with a prefix or in place of a nop. */
static bool is_mistaken_x86(const cs_insn *decoded)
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

/* capstone takes some instructions that are newer than it for others, also of another length. */
static bool decode(struct decoder *decoder, struct bytes code, u64 address)
{
	size_t length = encoded_length(decoder->set, code);

	return cs_disasm_iter(decoder->handle, &code.data, &code.size, &address,
	                      decoder->instruction) &&
	       decoder->instruction->size == length &&
	       !(decoder->set->arch == CS_ARCH_X86 && is_mistaken_x86(decoder->instruction));
}

bool disassembler_decode(struct disassembler *disassembler, u64 address, bool is_thumb,
                         struct instruction *instruction)
{
	struct decoder *decoder = &disassembler->decoders[is_thumb && disassembler->count > 1];
	struct bytes code = elf_bytes_at(disassembler->elf, address);
	struct text *digits = &disassembler->undecoded;

	if (!code.size)
		return false;
	if (decode(decoder, code, address)) {
		*instruction = (struct instruction){
			address, decoder->instruction->size, direct_target(decoder),
			decoder->instruction->mnemonic, decoder->instruction->op_str};
		return true;
	}
	size_t length = encoded_length(decoder->set, code);

	code = bytes_slice(code, 0, MAX(length, 1));
	digits->count = 0;
	for (size_t i = 0; i < code.size; i++)
		text_format(digits, "%s%02x", i ? " " : "", code.data[i]);
	*instruction =
		(struct instruction){address, code.size, 0, "(undecoded)", text_string(digits)};
	return true;
}

/* arm64's blraa, blrab, blraaz and blrabz, which capstone 4 does not know. */
static bool is_authenticated_call(const struct decoder *decoder, struct bytes code)
{
	struct cursor word = cursor_over(code, HOST_IS_BIG_ENDIAN);

	return decoder->set->arch == CS_ARCH_ARM64 &&
	       (cursor_u32(&word) & 0xfefff800) == 0xd63f0800;
}

static bool is_exactly_one_call(struct decoder *decoder, struct bytes code, u64 address)
{
	if (is_authenticated_call(decoder, code))
		return true;
	if (!decode(decoder, code, address) || decoder->instruction->size != code.size)
		return false;
	for (size_t i = 0; i < COUNT_OF(decoder->set->calls) && decoder->set->calls[i]; i++)
		if (decoder->instruction->id == decoder->set->calls[i])
			return true;
	return false;
}

bool disassembler_call_ends_at(struct disassembler *disassembler, u64 address)
{
	for (size_t i = 0; i < disassembler->count; i++) {
		struct decoder *decoder = &disassembler->decoders[i];
		const struct instruction_set *set = decoder->set;

		for (u64 size = set->shortest;
		     size <= set->longest_call && address % set->shortest == 0;
		     size += set->shortest) {
			struct bytes code = bytes_slice(
				elf_bytes_at(disassembler->elf, address - size), 0, size);

			if (code.size == size && is_exactly_one_call(decoder, code, address - size))
				return true;
		}
	}
	return false;
}
