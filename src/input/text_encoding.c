#include "input/text_encoding.h"

#include <utf8proc.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define REPLACEMENT_CHARACTER 0xfffd
#define MOST_UTF8_BYTES 4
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
static void decode_utf16(struct bytes bytes, bool big_endian, struct text *decoded)
{
	for (size_t at = 0; at + UTF16_UNIT_BYTES <= bytes.size;) {
		int character = unit_at(bytes, at, big_endian);

		at += UTF16_UNIT_BYTES;
		int next = at + UTF16_UNIT_BYTES <= bytes.size ? unit_at(bytes, at, big_endian) : 0;

		if (is_among(character, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
			character = FIRST_PAIRED_CHARACTER + (next - LOW_SURROGATES) +
			            (character - HIGH_SURROGATES) * SURROGATES_OF_A_KIND;
			at += UTF16_UNIT_BYTES;
		} else if (is_among(character, HIGH_SURROGATES) ||
		           is_among(character, LOW_SURROGATES)) {
			character = REPLACEMENT_CHARACTER;
		}
		vec_reserve(decoded, MOST_UTF8_BYTES);
		u8 *end = (u8 *)decoded->items + decoded->count;

		decoded->count += (size_t)utf8proc_encode_char(character, end);
	}
}

struct bytes without_byte_order_mark(struct bytes text)
{
	return bytes_start_with(text, UTF8_MARK) ? bytes_from(text, strlen(UTF8_MARK)) : text;
}

struct bytes text_as_utf8(struct bytes bytes, struct text *storage)
{
	if (bytes_start_with(bytes, "\xff\xfe"))
		decode_utf16(bytes, false, storage);
	else if (bytes_start_with(bytes, "\xfe\xff"))
		decode_utf16(bytes, true, storage);
	else
		return without_byte_order_mark(bytes);
	return without_byte_order_mark(text_bytes(storage));
}
