#include "base/lines.h"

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

bool take_hex(struct bytes *rest, u64 *value)
{
	struct bytes text = bytes_start_with(*rest, "0x") ? bytes_from(*rest, 2) : *rest;
	u64 number = 0;
	size_t size = 0;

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
