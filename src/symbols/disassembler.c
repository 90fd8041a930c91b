#include "symbols/disassembler.h"

#include <capstone.h>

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
	for (size_t i = 0; disassembler && i < disassembler->count; i++) {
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

bool disassembler_decode(struct disassembler *disassembler, u64 address, bool is_thumb,
                         struct instruction *instruction)
{
	struct decoder *decoder = &disassembler->decoders[is_thumb && disassembler->count > 1];
	struct bytes code = elf_bytes_at(disassembler->elf, address);

	*instruction = (struct instruction){address, decoder->set->shortest, 0, "(data)", ""};
	if (!code.size)
		return false;
	if (cs_disasm_iter(decoder->handle, &code.data, &code.size, &address, decoder->instruction))
		*instruction = (struct instruction){
			instruction->address, decoder->instruction->size, direct_target(decoder),
			decoder->instruction->mnemonic, decoder->instruction->op_str};
	return true;
}

static bool is_exactly_one_call(struct decoder *decoder, struct bytes code, u64 address)
{
	if (!cs_disasm_iter(decoder->handle, &code.data, &code.size, &address,
	                    decoder->instruction) ||
	    code.size)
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
