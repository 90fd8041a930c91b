#include "input/text_encoding.h"

#include <utf8proc.h>

#define REPLACEMENT_CHARACTER 0xfffd
#define LAST_ASCII 0x7f
#define MOST_UTF8_BYTES_PER_UNIT 3
#define UTF16_UNIT_BYTES 2
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATES_OF_A_KIND 0x400
#define FIRST_PAIRED_CHARACTER 0x10000

static int unit_at(struct bytes bytes, size_t offset, bool big_endian)
{
	int first = bytes.data[offset], second = bytes.data[offset + 1];

	return big_endian ? first << 8 | second : second << 8 | first;
}

static bool is_among(int unit, int surrogates)
{
	return unit >= surrogates && unit < surrogates + SURROGATES_OF_A_KIND;
}

/* Not by iconv: glibc loads its UTF-16 from a file, which the host of a static binary may lack. */
size_t decode_utf16(struct bytes bytes, enum text_encoding encoding, bool more_follows,
                    struct text *decoded)
{
	bool big_endian = encoding == UTF16_BIG_ENDIAN;
	size_t at = 0;

	vec_reserve(decoded, bytes.size / UTF16_UNIT_BYTES * MOST_UTF8_BYTES_PER_UNIT);
	u8 *end = (u8 *)decoded->items + decoded->count;

	for (; bytes_hold(bytes, at, UTF16_UNIT_BYTES); at += UTF16_UNIT_BYTES) {
		int character = unit_at(bytes, at, big_endian);

		if (character <= LAST_ASCII) {
			*end++ = (u8)character;
			continue;
		}
		bool has_next = bytes_hold(bytes, at + UTF16_UNIT_BYTES, UTF16_UNIT_BYTES);
		int next = has_next ? unit_at(bytes, at + UTF16_UNIT_BYTES, big_endian) : 0;

		if (!has_next && more_follows)
			break;
		if (is_among(character, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
			character = FIRST_PAIRED_CHARACTER + (next - LOW_SURROGATES) +
			            (character - HIGH_SURROGATES) * SURROGATES_OF_A_KIND;
			at += UTF16_UNIT_BYTES;
		} else if (is_among(character, HIGH_SURROGATES) ||
		           is_among(character, LOW_SURROGATES)) {
			character = REPLACEMENT_CHARACTER;
		}
		end += utf8proc_encode_char(character, end);
	}
	decoded->count = (size_t)(end - (u8 *)decoded->items);
	return at;
}

enum text_encoding take_byte_order_mark(struct bytes *text)
{
	bool big_endian = bytes_start_with(*text, "\xfe\xff");

	if (!big_endian && !bytes_start_with(*text, "\xff\xfe")) {
		*text = without_byte_order_mark(*text);
		return UTF8;
	}
	*text = bytes_from(*text, UTF16_UNIT_BYTES);
	return big_endian ? UTF16_BIG_ENDIAN : UTF16_LITTLE_ENDIAN;
}
