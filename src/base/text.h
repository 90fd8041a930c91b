/* A growing string. All zeros is an empty one. */
#pragma once

#include <stdarg.h>

#include "base/vec.h"

struct text {
	char *items;
	size_t count, capacity;
};

static inline void text_add_bytes(struct text *text, struct bytes bytes)
{
	vec_reserve(text, bytes.size + 1);
	if (bytes.size)
		memcpy(text->items + text->count, bytes.data, bytes.size);
	text->count += bytes.size;
}

static inline void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, bytes_of(string));
}

static inline void text_add_char(struct text *text, char character)
{
	vec_push(text, character);
}

static inline struct bytes text_bytes(const struct text *text)
{
	return (struct bytes){(const u8 *)text->items, text->count};
}

/* Valid until the text changes. */
static inline char *text_string(struct text *text)
{
	vec_reserve(text, 1);
	text->items[text->count] = '\0';
	return text->items;
}

static inline void text_release(struct text *text)
{
	vec_free(text);
}

PRINTF_LIKE(2) void text_format(struct text *text, const char *format, ...);
void text_vformat(struct text *text, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));
void text_add_number(struct text *text, u64 number);
/* With a comma between thousands. */
void text_add_grouped(struct text *text, u64 number);
/* What "%.*f" gives, several times faster. At most nine decimals. */
void text_add_fixed(struct text *text, double number, unsigned decimals);
void text_add_code_point(struct text *text, u32 code_point);
/*
 * Writes control characters, bidirectional overrides and whatever is not UTF-8 as \xNN. The result
 * is safe on a terminal, and holds only characters that XML allows.
 */
void text_add_printable(struct text *text, struct bytes bytes);
/* Of valid UTF-8, in the columns of a monospaced font. */
size_t text_width(struct bytes text);
/* Ends in an ellipsis if it is wider than `width`. */
void text_add_shortened(struct text *text, const char *string, size_t width);
/* As one word for a POSIX shell, all in printable characters. */
void text_add_shell_word(struct text *text, const char *word);
void text_replace(struct text *text, size_t start, char from, char to);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}
