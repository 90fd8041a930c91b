#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <utf8proc.h>

#define PLAIN_BLOCK 16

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

/* With leading zeros, up to 20 digits. */
static void add_padded(struct text *text, u64 number, size_t fewest_digits)
{
	u8 digits[20];
	size_t start = sizeof(digits);

	for (; number || sizeof(digits) - start < fewest_digits; number /= 10)
		digits[--start] = (u8)('0' + number % 10);
	text_add_bytes(text, (struct bytes){digits + start, sizeof(digits) - start});
}

void text_add_number(struct text *text, u64 number)
{
	add_padded(text, number, 1);
}

void text_add_grouped(struct text *text, u64 number)
{
	u64 unit = 1;

	while (number / unit >= 1000)
		unit *= 1000;
	text_add_number(text, number / unit);
	while (unit /= 1000) {
		text_add_char(text, ',');
		add_padded(text, number / unit % 1000, 3);
	}
}

void text_add_fixed(struct text *text, double number, unsigned decimals)
{
	u32 unit = 1;

	for (unsigned i = 0; i < decimals; i++)
		unit *= 10;
	double scaled = number * unit, rounded = rint(scaled);

	/* A product that lies halfway may have been rounded to there from either side. */
	if (signbit(number) || !(scaled < 0x1p50) || fabs(scaled - rounded) == 0.5) {
		text_format(text, "%.*f", (int)decimals, number);
		return;
	}
	text_add_number(text, (u64)rounded / unit);
	if (decimals) {
		text_add_char(text, '.');
		add_padded(text, (u64)rounded % unit, decimals);
	}
}

void text_add_code_point(struct text *text, u32 code_point)
{
	u8 encoded[4];
	utf8proc_ssize_t size = utf8proc_encode_char((utf8proc_int32_t)code_point, encoded);

	text_add_bytes(text, (struct bytes){encoded, (size_t)size});
}

struct character {
	utf8proc_int32_t code;
	size_t size;
	bool is_valid;
};

/* `bytes` is not empty. A byte that starts no valid UTF-8 is a character of its own. */
static struct character first_character(struct bytes bytes)
{
	utf8proc_int32_t code;
	utf8proc_ssize_t size = utf8proc_iterate(bytes.data, (utf8proc_ssize_t)bytes.size, &code);

	if (size < 0)
		return (struct character){bytes.data[0], 1, false};
	return (struct character){code, (size_t)size, true};
}

static bool is_printable_beyond_ascii(utf8proc_int32_t code)
{
	bool is_control = code < 0xa0;
	bool is_illegal_in_xml = code == 0xfffe || code == 0xffff;
	bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return !is_control && !is_illegal_in_xml && !reorders;
}

/* The size of the printable character that starts `bytes`, or 0. */
static size_t printable_size(struct bytes bytes)
{
	u8 lead = bytes.data[0];

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	struct character first = first_character(bytes);

	return first.is_valid && is_printable_beyond_ascii(first.code) ? first.size : 0;
}

/* Of the printable ASCII at the start, in whole blocks, which the compiler tests at once. */
static size_t plain_blocks_size(struct bytes bytes)
{
	size_t size = 0;

	for (; size + PLAIN_BLOCK <= bytes.size; size += PLAIN_BLOCK) {
		u8 is_other = 0;

		for (size_t i = 0; i < PLAIN_BLOCK; i++)
			is_other |= (u8)(bytes.data[size + i] - ' ') > '~' - ' ';
		if (is_other)
			break;
	}
	return size;
}

void text_add_printable(struct text *text, struct bytes bytes)
{
	while (bytes.size) {
		size_t run = plain_blocks_size(bytes);

		while (run < bytes.size) {
			size_t size = printable_size(bytes_from(bytes, run));

			if (!size)
				break;
			run += size;
		}
		text_add_bytes(text, bytes_slice(bytes, 0, run));
		if (run < bytes.size)
			text_format(text, "\\x%02x", bytes.data[run]);
		bytes = bytes_from(bytes, run + 1);
	}
}

struct extent {
	size_t size, width;
};

/* Of the longest start of `text` that fits in the columns. */
static struct extent measure(struct bytes text, size_t columns)
{
	size_t plain = plain_blocks_size((struct bytes){text.data, MIN(text.size, columns)});
	struct extent extent = {plain, plain};

	while (extent.size < text.size) {
		struct extent next = {1, 1};

		if (text.data[extent.size] >= 0x80) {
			struct character first = first_character(bytes_from(text, extent.size));

			next = (struct extent){first.size, (size_t)utf8proc_charwidth(first.code)};
		}
		if (next.width > columns - extent.width)
			break;
		extent.size += next.size;
		extent.width += next.width;
	}
	return extent;
}

size_t text_width(struct bytes text)
{
	return measure(text, SIZE_MAX).width;
}

void text_add_shortened(struct text *text, const char *string, size_t width)
{
	struct bytes bytes = bytes_of(string);

	if (bytes.size <= width || measure(bytes, width).size == bytes.size) {
		text_add_bytes(text, bytes);
		return;
	}
	size_t columns_before_ellipsis = width ? width - 1 : 0;

	text_add_bytes(text, bytes_slice(bytes, 0, measure(bytes, columns_before_ellipsis).size));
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
