#include "input/text_encoding.h"

#include <iconv.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define UTF16_UNIT_BYTES 2
#define MOST_UTF8_BYTES_PER_UNIT 3

static void decode_utf16(struct bytes bytes, const char *encoding, struct text *decoded)
{
	iconv_t converter = iconv_open("UTF-8", encoding);

	if ((intptr_t)converter == -1)
		out_of_memory();
	while (bytes.size >= UTF16_UNIT_BYTES) {
		char *in = (char *)bytes.data;
		size_t in_left = bytes.size;
		size_t out_left = bytes.size / UTF16_UNIT_BYTES * MOST_UTF8_BYTES_PER_UNIT;

		vec_reserve(decoded, out_left);
		char *out = decoded->items + decoded->count;

		iconv(converter, &in, &in_left, &out, &out_left);
		decoded->count = (size_t)(out - decoded->items);
		/* It stops early only at half a surrogate pair. */
		if (in_left >= UTF16_UNIT_BYTES)
			text_add(decoded, REPLACEMENT_CHARACTER);
		bytes = bytes_from(bytes, bytes.size - in_left + UTF16_UNIT_BYTES);
	}
	iconv_close(converter);
}

struct bytes without_byte_order_mark(struct bytes text)
{
	return bytes_start_with(text, UTF8_MARK) ? bytes_from(text, strlen(UTF8_MARK)) : text;
}

struct bytes text_as_utf8(struct bytes bytes, struct text *storage)
{
	if (bytes_start_with(bytes, "\xff\xfe"))
		decode_utf16(bytes, "UTF-16LE", storage);
	else if (bytes_start_with(bytes, "\xfe\xff"))
		decode_utf16(bytes, "UTF-16BE", storage);
	else
		return without_byte_order_mark(bytes);
	return without_byte_order_mark(text_bytes(storage));
}
