#include "objfile/disassembler.h"

#include "arch/instruction_set.h"
#include "base/cursor.h"
#include "base/lines.h"
#include "base/text.h"

struct decoder {
	const struct instruction_set *set;
	csh handle;
	cs_insn *instruction;
};

struct disassembler {
	const struct elf_file *elf;
	struct decoder decoders[MOST_INSTRUCTION_SETS];
	size_t count;
	struct text undecoded;
};

/*
 * These two keep capstone's decoder of the 68000 out of a static link. Its table has 65536
 * pointers, and relocating them would be half the time that the program takes to start.
 */
cs_err M68K_global_init(void *handle);
cs_err M68K_option(void *handle, cs_opt_type type, size_t value);

cs_err M68K_global_init(void *handle)
{
	(void)handle;
	return CS_ERR_ARCH;
}

cs_err M68K_option(void *handle, cs_opt_type type, size_t value)
{
	(void)handle, (void)type, (void)value;
	return CS_ERR_ARCH;
}

struct disassembler *disassembler_create(const struct elf_file *elf)
{
	struct disassembler *disassembler = NEW(struct disassembler);

	disassembler->elf = elf;
	for (size_t i = 0; i < MOST_INSTRUCTION_SETS && elf->has_code; i++) {
		const struct instruction_set *set = elf->arch->instruction_sets[i];
		struct decoder decoder = {.set = set};

		if (!set || (set->lacks_big_endian && elf->swap != HOST_IS_BIG_ENDIAN) ||
		    cs_open(set->capstone_arch, set->capstone_mode, &decoder.handle) != CS_ERR_OK)
			continue;
		if (set->syntax)
			cs_option(decoder.handle, CS_OPT_SYNTAX, set->syntax);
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

/* 0 unless the decoded instruction is a direct call or jump. */
static u64 direct_target(const struct decoder *decoder)
{
	const cs_insn *decoded = decoder->instruction;
	struct bytes operands = bytes_of(decoded->op_str), last = take_last_word(&operands);
	bool branches = decoder->set->is_branch(decoded->mnemonic, !operands.size);
	u64 target;

	last = bytes_from(last, bytes_start_with(last, "#"));
	return branches && bytes_start_with(last, "0x") && take_hex(&last, &target) && !last.size
	               ? target
	               : 0;
}

/* As the encoding tells it, or 0 if it does not. `code` is not empty. */
static size_t encoded_length(const struct instruction_set *set, struct bytes code)
{
	return set->length ? set->length(code) : set->shortest;
}

/* capstone takes some instructions that are newer than it for others, also of another length. */
static bool decode(struct decoder *decoder, struct bytes code, u64 address)
{
	size_t length = encoded_length(decoder->set, code);

	return cs_disasm_iter(decoder->handle, &code.data, &code.size, &address,
	                      decoder->instruction) &&
	       decoder->instruction->size == length &&
	       !(decoder->set->is_misdecoded && decoder->set->is_misdecoded(decoder->instruction));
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

static bool is_exactly_one_call(struct decoder *decoder, struct bytes code, u64 address)
{
	if (decoder->set->is_call_unknown_to_capstone &&
	    decoder->set->is_call_unknown_to_capstone(code))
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
