#include "base/lines.h"

#include "base/cursor.h"

#define IN_EACH_BYTE(byte) (0x0101010101010101 * (u64)(byte))

struct bytes take_word(struct bytes *rest)
{
	struct bytes text = trim_left(*rest);
	size_t size = 0;

	while (size < text.size && !is_blank(text.data[size]))
		size++;
	*rest = bytes_from(text, size);
	return (struct bytes){text.data, size};
}

struct bytes take_last_word(struct bytes *rest)
{
	struct bytes text = trim_right(*rest);
	size_t start = text.size;

	while (start && !is_blank(text.data[start - 1]))
		start--;
	*rest = trim_right(bytes_slice(text, 0, start));
	return bytes_from(text, start);
}

/* The top bit of each byte says whether it lies in the range. All of them must be ASCII. */
static u64 bytes_between(u64 word, u8 low, u8 high)
{
	return (word + IN_EACH_BYTE(0x80 - low)) & ~(word + IN_EACH_BYTE(0x7f - high));
}

/* All at once, in one register. False unless each is a digit. */
static bool read_eight_hex_digits(const u8 *text, u64 *value)
{
	u64 word = load_u64(text, !HOST_IS_BIG_ENDIAN), top_bits = IN_EACH_BYTE(0x80);
	u64 letters = bytes_between(word | IN_EACH_BYTE(0x20), 'a', 'f') & top_bits;

	if (word & top_bits || ((letters | bytes_between(word, '0', '9')) & top_bits) != top_bits)
		return false;
	word = (word & IN_EACH_BYTE(0xf)) + 9 * (letters >> 7);
	word = (word | word >> 4) & 0x00ff00ff00ff00ff;
	word = (word | word >> 8) & 0x0000ffff0000ffff;
	*value = (u32)(word | word >> 16);
	return true;
}

bool take_hex(struct bytes *rest, u64 *value)
{
	struct bytes text = bytes_start_with(*rest, "0x") ? bytes_from(*rest, 2) : *rest;
	u64 number = 0;
	size_t size = 0;

	for (u64 eight;
	     size < 16 && size + 8 <= text.size && read_eight_hex_digits(text.data + size, &eight);
	     size += 8)
		number = number << 32 | eight;
	for (int digit; size < text.size && (digit = hex_digit(text.data[size])) >= 0; size++) {
		if (number >> 60)
			return false;
		number = number << 4 | (u64)digit;
	}
	*rest = bytes_from(text, size);
	*value = number;
	return size > 0;
}

bool take_decimal(struct bytes *rest, u64 *value)
{
	size_t size = 0;

	for (*value = 0; size < rest->size && is_digit(rest->data[size]); size++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, rest->data[size] - '0', value))
			return false;
	*rest = bytes_from(*rest, size);
	return size > 0;
}
