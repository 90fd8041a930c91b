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
