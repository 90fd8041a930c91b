#include "arch/x86_length.h"

#include "base/cursor.h"

#define LONGEST_INSTRUCTION 15

/* What follows an opcode. The letters are those of the tables below. */
enum operands {
	NOTHING = '.',
	INVALID = '!',
	PREFIX = 'p',
	IMM_8 = 'b',
	IMM_16 = 'w',
	IMM_16_AND_8 = 'e',
	IMM_16_OR_32 = 'z',
	IMM_UP_TO_64 = 'v',
	BRANCH_OFFSET = 'j',
	FAR_POINTER = 'f',
	ADDRESS = 'a',
	REGISTERS = 'r', /* a ModRM byte whose mode is ignored */
	MODRM = 'm',
	MODRM_IMM_8 = 'B',
	MODRM_IMM_16 = 'W',
	MODRM_IMM_16_OR_32 = 'Z',
	MODRM_IMM_32 = 'D',
	TEST_8 = 't', /* ModRM, and an immediate if that selects test */
	TEST_16_OR_32 = 'T',
};

static const char one_byte_map[16][17] = {
	"mmmmbz..mmmmbz.!", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.", "mmmmbzp.mmmmbzp.", /* 00 */
	"................", "................", "..mmppppzZbB....", "bbbbbbbbbbbbbbbb", /* 40 */
	"BZBBmmmmmmmmmmmm", "..........f.....", "aaaa....bz......", "bbbbbbbbvvvvvvvv", /* 80 */
	"BBw.mmBZe.w..b..", "mmmmbb..mmmmmmmm", "bbbbbbbbjjfb....", "p.pp..tT......mm", /* c0 */
};

/* After 0f. */
static const char two_byte_map[16][17] = {
	"mmmm!.....!.!m.B", "mmmmmmmmmmmmmmmm", "rrrr!!!!mmmmmmmm", "......!.!!!!!!!!", /* 00 */
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm", /* 40 */
	"jjjjjjjjjjjjjjjj", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm", /* 80 */
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", /* c0 */
};

struct decoding {
	struct cursor code;
	bool is_64_bit;
	bool other_operand_size, other_address_size, has_repne, is_wide;
};

static enum operands look_up(const char map[16][17], u8 opcode)
{
	return (enum operands)map[opcode >> 4][opcode & 15];
}

static u8 peek(struct cursor code)
{
	return cursor_u8(&code);
}

/* Returns the first byte after them. */
static u8 take_prefixes(struct decoding *decoding)
{
	for (;;) {
		u8 byte = cursor_u8(&decoding->code);
		bool is_rex = decoding->is_64_bit && byte >> 4 == 4;

		if (!is_rex && look_up(one_byte_map, byte) != PREFIX)
			return byte;
		decoding->is_wide = is_rex && byte & 8;
		decoding->other_operand_size |= byte == 0x66;
		decoding->other_address_size |= byte == 0x67;
		decoding->has_repne |= byte == 0xf2;
	}
}

/* After 0f. */
static enum operands take_escaped_opcode(struct decoding *decoding)
{
	u8 opcode = cursor_u8(&decoding->code);

	if (opcode == 0x38 || opcode == 0x3a) {
		cursor_u8(&decoding->code);
		return opcode == 0x38 ? MODRM : MODRM_IMM_8;
	}
	/* AMD's extrq and insertq. */
	if (opcode == 0x78 && (decoding->other_operand_size || decoding->has_repne))
		return MODRM_IMM_16;
	return look_up(two_byte_map, opcode);
}

/* The opcode after a VEX, EVEX or XOP prefix, which selected the map. */
static enum operands take_vector_opcode(struct decoding *decoding, unsigned map)
{
	u8 opcode = cursor_u8(&decoding->code);

	switch (map) {
	case 1:
		if (opcode == 0x77) /* vzeroupper */
			return NOTHING;
		return look_up(two_byte_map, opcode) == MODRM_IMM_8 ? MODRM_IMM_8 : MODRM;
	case 2:
	case 5:
	case 6:
	case 9:
		return MODRM;
	case 3:
	case 8:
		return MODRM_IMM_8;
	case 7:
	case 10:
		return MODRM_IMM_32;
	default:
		return INVALID;
	}
}

/* EVEX's map 4, where APX has the integer instructions, mostly under their old opcodes. */
static enum operands take_promoted_opcode(struct decoding *decoding)
{
	u8 opcode = cursor_u8(&decoding->code);
	enum operands old = look_up(one_byte_map, opcode);

	if (opcode == 0x24 || opcode == 0x2c) /* shld, shrd */
		return MODRM_IMM_8;
	if (old == MODRM_IMM_8 || old == MODRM_IMM_16_OR_32 || old == TEST_8 ||
	    old == TEST_16_OR_32)
		return old;
	return MODRM;
}

static enum operands take_evex(struct decoding *decoding)
{
	unsigned map = cursor_u8(&decoding->code) & 7;
	u8 second = cursor_u8(&decoding->code);

	cursor_u8(&decoding->code);
	decoding->is_wide = second & 0x80;
	decoding->other_operand_size = (second & 3) == 1;
	return map == 4 ? take_promoted_opcode(decoding) : take_vector_opcode(decoding, map);
}

static enum operands take_rex2(struct decoding *decoding)
{
	u8 payload = cursor_u8(&decoding->code), opcode = cursor_u8(&decoding->code);

	decoding->is_wide = payload & 8;
	return look_up(payload & 0x80 ? two_byte_map : one_byte_map, opcode);
}

static enum operands take_opcode(struct decoding *decoding)
{
	u8 first = take_prefixes(decoding), next = peek(decoding->code);
	/* In 32-bit code these bytes are old instructions, unless a register operand follows. */
	bool may_be_vector = decoding->is_64_bit || next >= 0xc0;

	if (first == 0x0f)
		return take_escaped_opcode(decoding);
	if (first == 0xd5 && decoding->is_64_bit)
		return take_rex2(decoding);
	if (first == 0x62 && may_be_vector)
		return take_evex(decoding);
	if (first == 0xc5 && may_be_vector) {
		cursor_take(&decoding->code, 1);
		return take_vector_opcode(decoding, 1);
	}
	if ((first == 0xc4 && may_be_vector) || (first == 0x8f && (next & 31) >= 8)) {
		cursor_take(&decoding->code, 2);
		return take_vector_opcode(decoding, next & 31);
	}
	enum operands operands = look_up(one_byte_map, first);

	return operands == FAR_POINTER && decoding->is_64_bit ? INVALID : operands;
}

/* With its SIB byte and displacement. Returns its register field. */
static unsigned take_modrm(struct decoding *decoding)
{
	u8 modrm = cursor_u8(&decoding->code);
	unsigned mode = modrm >> 6, base = modrm & 7;
	bool is_16_bit = !decoding->is_64_bit && decoding->other_address_size;
	unsigned absolute_base = is_16_bit ? 6 : 5;

	if (mode != 3 && base == 4 && !is_16_bit)
		base = cursor_u8(&decoding->code) & 7;
	if (mode == 1)
		cursor_take(&decoding->code, 1);
	else if (mode == 2 || (mode == 0 && base == absolute_base))
		cursor_take(&decoding->code, is_16_bit ? 2 : 4);
	return modrm >> 3 & 7;
}

/* Takes the ModRM byte, if there is one, and returns the size of what follows. */
static size_t take_up_to_immediate(struct decoding *decoding, enum operands operands)
{
	size_t full = decoding->other_operand_size && !decoding->is_wide ? 2 : 4;
	size_t address_size = decoding->is_64_bit ? 8 : 4;
	bool has_modrm = operands == MODRM || operands == MODRM_IMM_8 || operands == MODRM_IMM_16 ||
	                 operands == MODRM_IMM_16_OR_32 || operands == MODRM_IMM_32 ||
	                 operands == TEST_8 || operands == TEST_16_OR_32;
	unsigned selector = has_modrm ? take_modrm(decoding) : 0;

	switch (operands) {
	case IMM_8:
	case MODRM_IMM_8:
	case REGISTERS:
		return 1;
	case IMM_16:
	case MODRM_IMM_16:
		return 2;
	case IMM_16_AND_8:
		return 3;
	case MODRM_IMM_32:
		return 4;
	case IMM_16_OR_32:
	case MODRM_IMM_16_OR_32:
		return full;
	case IMM_UP_TO_64:
		return decoding->is_wide ? 8 : full;
	case BRANCH_OFFSET:
		return decoding->is_64_bit ? 4 : full;
	case FAR_POINTER:
		return full + 2;
	case ADDRESS:
		return decoding->other_address_size ? address_size / 2 : address_size;
	case TEST_8:
		return selector < 2 ? 1 : 0;
	case TEST_16_OR_32:
		return selector < 2 ? full : 0;
	default:
		return 0;
	}
}

size_t x86_instruction_length(struct bytes code, bool is_64_bit)
{
	struct bytes longest = bytes_slice(code, 0, LONGEST_INSTRUCTION);
	struct decoding decoding = {.code = cursor_over(longest, false), .is_64_bit = is_64_bit};
	enum operands operands = take_opcode(&decoding);

	cursor_take(&decoding.code, take_up_to_immediate(&decoding, operands));
	if (decoding.code.overrun || operands == INVALID || operands == PREFIX)
		return 0;
	return longest.size - decoding.code.left;
}
