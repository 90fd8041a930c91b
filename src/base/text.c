#include "base/text.h"

#include <stdio.h>

void text_vformat(struct text *text, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	vec_reserve(text, 128);
	size_t room = text->capacity - text->count;
	int length = vsnprintf(text->items + text->count, room, format, arguments);

	if (length < 0)
		out_of_memory();
	if ((size_t)length >= room) {
		vec_reserve(text, (size_t)length + 1);
		vsnprintf(text->items + text->count, (size_t)length + 1, format, again);
	}
	text->count += (size_t)length;
	va_end(again);
}

void text_format(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, format, arguments);
	va_end(arguments);
}

void text_add_number(struct text *text, u64 number)
{
	u8 digits[20];
	size_t start = sizeof(digits);

	do
		digits[--start] = (u8)('0' + number % 10);
	while (number /= 10);
	text_add_bytes(text, (struct bytes){digits + start, sizeof(digits) - start});
}

void text_add_grouped(struct text *text, u64 number)
{
	u64 unit = 1;

	while (number / unit >= 1000)
		unit *= 1000;
	text_add_number(text, number / unit);
	while (unit /= 1000)
		text_format(text, ",%03u", (unsigned)(number / unit % 1000));
}

void text_add_code_point(struct text *text, u32 code_point)
{
	static const u8 lead[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned tail = code_point < 0x80      ? 0
	                : code_point < 0x800   ? 1
	                : code_point < 0x10000 ? 2
	                                       : 3;

	text_add_char(text, (char)(lead[tail] | code_point >> 6 * tail));
	while (tail--)
		text_add_char(text, (char)(0x80 | (code_point >> 6 * tail & 0x3f)));
}

static bool is_printable(u32 code)
{
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return code >= 0xa0 && code <= 0x10ffff && (code | 1) != 0xffff && !surrogate && !reorders;
}

/* The size of the printable character that starts `bytes`, or 0. */
static size_t printable_size(struct bytes bytes)
{
	static const u32 smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	u8 lead = bytes.data[0];

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	u32 code = lead & (0x7fU >> size);

	if (lead < 0xc0 || lead >= 0xf8 || size > bytes.size)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((bytes.data[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes.data[i] & 0x3fU);
	}
	return code >= smallest[size] && is_printable(code) ? size : 0;
}

void text_add_printable(struct text *text, struct bytes bytes)
{
	while (bytes.size) {
		size_t run = 0;

		for (size_t size; run < bytes.size; run += size)
			if (!(size = printable_size(bytes_from(bytes, run))))
				break;
		text_add_bytes(text, bytes_slice(bytes, 0, run));
		if (run < bytes.size)
			text_format(text, "\\x%02x", bytes.data[run]);
		bytes = bytes_from(bytes, run + 1);
	}
}

/* The scripts of East Asia, and emoji, take two columns. */
static size_t width_of_byte(u8 byte)
{
	return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xe3 ? 2 : 1;
}

size_t text_width(struct bytes text)
{
	size_t width = 0;

	for (size_t i = 0; i < text.size; i++)
		width += width_of_byte(text.data[i]);
	return width;
}

void text_add_shortened(struct text *text, const char *string, size_t width)
{
	struct bytes bytes = bytes_of(string);
	size_t size = 0;

	if (bytes.size <= width || text_width(bytes) <= width) {
		text_add_bytes(text, bytes);
		return;
	}
	for (size_t used = 1; (used += width_of_byte(bytes.data[size])) <= width;)
		size++;
	text_add_bytes(text, bytes_slice(bytes, 0, size));
	text_add(text, "…");
}

void text_add_shell_word(struct text *text, const char *word)
{
	static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				       "0123456789_-+=/.,:@%";

	if (*word && !word[strspn(word, harmless)]) {
		text_add(text, word);
		return;
	}
	text_add_char(text, '\'');
	for (struct bytes rest = bytes_of(word); rest.size;) {
		size_t size = printable_size(rest);

		/* $'...' is missing from older shells, but $(...) drops a newline. */
		if (rest.data[0] == '\n')
			text_add(text, "'$'\\n''");
		else if (!size)
			text_format(text, "'\"$(printf '\\%03o')\"'", rest.data[0]);
		else if (rest.data[0] == '\'')
			text_add(text, "'\\''");
		else
			text_add_bytes(text, bytes_slice(rest, 0, size));
		rest = bytes_from(rest, MAX(size, 1));
	}
	text_add_char(text, '\'');
}

void text_replace(struct text *text, size_t start, char from, char to)
{
	for (size_t i = start; i < text->count; i++)
		if (text->items[i] == from)
			text->items[i] = to;
}
