/* Takes untrusted text apart. Each function consumes what it returns from the front of `rest`. */
#pragma once

#include "base/types.h"

static inline bool is_blank(u8 byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline bool is_digit(u8 byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool is_letter(u8 byte)
{
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* Without a branch between digits and letters, which in addresses come at random. */
static inline int hex_digit(u8 byte)
{
	bool is_hex = ((u8)(byte - '0') < 10) | ((u8)((byte | 0x20) - 'a') < 6);

	return is_hex ? (byte & 0xf) + 9 * (byte >> 6) : -1;
}

static inline struct bytes trim_left(struct bytes text)
{
	while (text.size && is_blank(text.data[0]))
		text = (struct bytes){text.data + 1, text.size - 1};
	return text;
}

static inline struct bytes trim_right(struct bytes text)
{
	while (text.size && is_blank(text.data[text.size - 1]))
		text.size--;
	return text;
}

static inline struct bytes trim(struct bytes text)
{
	return trim_left(trim_right(text));
}

/* Up to the separator, which is dropped, or all that is left. */
static inline struct bytes take_until(struct bytes *rest, u8 separator)
{
	const u8 *end = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
	struct bytes part = {rest->data, end ? (size_t)(end - rest->data) : rest->size};

	*rest = bytes_from(*rest, part.size + 1);
	return part;
}

/* A line without its end or trailing blanks. */
static inline struct bytes take_line(struct bytes *rest)
{
	return trim_right(take_until(rest, '\n'));
}

struct bytes take_word(struct bytes *rest);
/* With or without 0x. False if there are no digits or the number overflows. */
bool take_hex(struct bytes *rest, u64 *value);
bool take_decimal(struct bytes *rest, u64 *value);
/* Takes the word from the end of `rest` instead. */
struct bytes take_last_word(struct bytes *rest);
