#include "arch/arm_exidx.h"

#include "base/cursor.h"

#define ENTRY_BYTES 8
#define CANNOT_UNWIND 1
#define COMPACT_MODEL 0x80000000
#define SP 13
#define LR 14
#define PC 15
#define LARGEST_FRAME (1 << 24)

/* Opcodes are bytes, taken from each word starting at its top. */
struct program {
	struct cursor words;
	u32 word;
	unsigned bytes_in_word, words_left;
};

static bool has_opcode(const struct program *program)
{
	return program->bytes_in_word || program->words_left;
}

static u8 next_opcode(struct program *program)
{
	if (!program->bytes_in_word) {
		program->words.overrun |= !program->words_left;
		program->words_left -= program->words_left > 0;
		program->word = cursor_u32(&program->words);
		program->bytes_in_word = 4;
	}
	return (u8)(program->word >> 8 * --program->bytes_in_word);
}

/* Addresses are stored as 31-bit distances from where they stand. */
static u32 relative_address(u64 stored_at, u32 word)
{
	return (u32)stored_at + (word & 0x40000000 ? word | 0x80000000 : word & 0x7fffffff);
}

static bool find_program(const struct code_image *image, u64 address, struct program *program)
{
	struct code_section index = image_section(image, ".ARM.exidx");
	size_t low = 0, high = index.bytes.size / ENTRY_BYTES;

	while (low < high) {
		size_t middle = low + (high - low) / 2, at = middle * ENTRY_BYTES;

		if (relative_address(index.address + at,
		                     load_u32(index.bytes.data + at, image->swap)) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	size_t at = low * ENTRY_BYTES - 4;

	*program = (struct program){.word = load_u32(index.bytes.data + at, image->swap),
	                            .bytes_in_word = 3};
	if (program->word == CANNOT_UNWIND || program->word & COMPACT_MODEL)
		return program->word >> 24 == 0x80;
	program->words = cursor_over(
		image_bytes_at(image, relative_address(index.address + at, program->word)),
		image->swap);
	program->word = cursor_u32(&program->words);
	if (!(program->word & COMPACT_MODEL)) {
		/* That was a personality routine. The usual opcodes follow GCC's and LLVM's. */
		program->word = cursor_u32(&program->words);
		program->words_left = program->word >> 24;
	} else if (program->word >> 24 != 0x80) {
		program->words_left = next_opcode(program);
	}
	return !program->words.overrun;
}

/* While decoding, offsets count from the base register, and the CFA's is the running total. */
static void pop(struct rule *rule, unsigned mask)
{
	if (mask & 1U << PC)
		rule->return_register = PC;
	for (unsigned number = 0; number <= PC; number++) {
		if (mask >> number & 1) {
			rule_save_at(rule, number, rule->cfa.offset);
			rule->cfa.offset += 4;
		}
	}
	rule->is_signal_frame |= mask & 1U << SP && mask & 1U << PC;
}

static i32 large_adjustment(struct program *program)
{
	u32 value = 0;
	u8 byte = 0x80;

	for (unsigned shift = 0; byte & 0x80 && shift < 21; shift += 7) {
		byte = next_opcode(program);
		value |= (byte & 0x7fU) << shift;
	}
	return byte & 0x80 ? LARGEST_FRAME : (i32)(0x204 + (value << 2));
}

/* Only the room that floating-point registers take matters. */
static bool skip_coprocessor_registers(struct program *program, u8 opcode, struct rule *rule)
{
	if (opcode == 0xb3 || opcode == 0xc8 || opcode == 0xc9)
		rule->cfa.offset +=
			8 * ((next_opcode(program) & 15) + 1) + (opcode == 0xb3 ? 4 : 0);
	else if ((opcode & 0xf8) == 0xb8 || (opcode & 0xf8) == 0xd0)
		rule->cfa.offset += 8 * ((opcode & 7) + 1) + (opcode < 0xc0 ? 4 : 0);
	else
		return false;
	return true;
}

static bool run_opcode(struct program *program, u8 opcode, struct rule *rule)
{
	if (opcode < 0x80) {
		rule->cfa.offset += (opcode & 0x40 ? -4 : 4) * ((opcode & 0x3f) + 1);
	} else if (opcode < 0x90) {
		unsigned mask = (opcode & 15U) << 12 | (unsigned)next_opcode(program) << 4;

		pop(rule, mask);
		return mask;
	} else if (opcode < 0xa0) {
		rule->cfa = register_plus(opcode & 15, 0);
		return !rule->count;
	} else if (opcode < 0xb0) {
		pop(rule, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8 ? 1U << LR : 0));
	} else if (opcode == 0xb0) {
		program->bytes_in_word = program->words_left = 0;
	} else if (opcode == 0xb1) {
		pop(rule, next_opcode(program) & 15);
	} else if (opcode == 0xb2) {
		rule->cfa.offset += large_adjustment(program);
	} else {
		return skip_coprocessor_registers(program, opcode, rule);
	}
	return true;
}

bool exidx_rule(const struct code_image *image, u64 address, struct rule *rule)
{
	struct program program;

	if (!find_program(image, address, &program))
		return false;
	*rule = (struct rule){
		.return_register = LR, .trust = RULE_EXACT_AT_CALLS, .cfa = register_plus(SP, 0)};
	while (has_opcode(&program))
		if (!run_opcode(&program, next_opcode(&program), rule) || program.words.overrun ||
		    rule->cfa.offset >= LARGEST_FRAME)
			return false;
	for (size_t i = 0; i < rule->count; i++)
		rule->recipes[i].offset -= rule->cfa.offset;
	return true;
}
