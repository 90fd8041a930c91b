/* The encodings of text: UTF-8, and UTF-16 as PowerShell's ">" writes it. */
#pragma once

#include "base/text.h"

#define UTF8_MARK "\xef\xbb\xbf"

enum text_encoding { UTF8, UTF16_LITTLE_ENDIAN, UTF16_BIG_ENDIAN };

/* Text that has no mark is taken for UTF-8, and is not checked. */
enum text_encoding take_byte_order_mark(struct bytes *text);

/* For the lines of UTF-8 files that were joined with cat, and so have a mark each. */
static inline struct bytes without_byte_order_mark(struct bytes text)
{
	return bytes_start_with(text, UTF8_MARK) ? bytes_from(text, strlen(UTF8_MARK)) : text;
}

/* Appends UTF-8. Returns how much it has used: a character that `more_follows` may end is left. */
size_t decode_utf16(struct bytes bytes, enum text_encoding encoding, bool more_follows,
                    struct text *decoded);
