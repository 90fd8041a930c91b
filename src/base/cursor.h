/*
 * Reads untrusted bytes in either byte order and at any alignment. A read past the end yields
 * zeros and sets `overrun`, which the caller checks once before it uses what it read.
 */
#pragma once

#include "base/types.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct cursor {
	const u8 *at;
	size_t left;
	bool swap; /* the data's byte order is not this machine's */
	bool overrun;
};

/* The load_ functions are for bytes whose bounds were already checked. */
#define DEFINE_LOAD(bits)                                                                          \
	static inline u##bits load_u##bits(const u8 *at, bool swap)                                \
	{                                                                                          \
		u##bits value;                                                                     \
		memcpy(&value, at, sizeof(value));                                                 \
		return swap ? __builtin_bswap##bits(value) : value;                                \
	}
DEFINE_LOAD(16)
DEFINE_LOAD(32)
DEFINE_LOAD(64)

static inline u64 load_sized(const u8 *at, size_t size, bool swap)
{
	if (size == 8)
		return load_u64(at, swap);
	if (size == 4)
		return load_u32(at, swap);
	return size == 2 ? load_u16(at, swap) : *at;
}

static inline struct cursor cursor_over(struct bytes bytes, bool swap)
{
	return (struct cursor){bytes.data, bytes.size, swap, false};
}

static inline struct bytes cursor_take(struct cursor *cursor, u64 size)
{
	struct bytes taken = {cursor->at, 0};

	if (size > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
	} else if (size) {
		taken.size = (size_t)size;
		cursor->at += size;
		cursor->left -= (size_t)size;
	}
	return taken;
}

static inline struct bytes cursor_take_array(struct cursor *cursor, u64 count, u64 item_size)
{
	u64 size;

	return cursor_take(cursor,
	                   __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* An integer of 1, 2, 4 or 8 bytes. */
static inline u64 cursor_sized(struct cursor *cursor, size_t size)
{
	struct bytes taken = cursor_take(cursor, size);

	return taken.size ? load_sized(taken.data, size, cursor->swap) : 0;
}

static inline u64 cursor_u64(struct cursor *cursor)
{
	return cursor_sized(cursor, 8);
}

static inline u32 cursor_u32(struct cursor *cursor)
{
	return (u32)cursor_sized(cursor, 4);
}

static inline u16 cursor_u16(struct cursor *cursor)
{
	return (u16)cursor_sized(cursor, 2);
}

static inline u8 cursor_u8(struct cursor *cursor)
{
	return (u8)cursor_sized(cursor, 1);
}

/* DWARF's integers of seven bits to the byte. */
static inline u64 cursor_leb128(struct cursor *cursor, bool is_signed)
{
	u64 value = 0;

	for (unsigned shift = 0; shift < 63; shift += 7) {
		u8 byte = cursor_u8(cursor);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return is_signed && byte & 0x40 ? value - BIT(shift + 7) : value;
	}
	cursor->overrun = true;
	return 0;
}

/* The bytes before the first NUL, or all of them. */
static inline struct bytes bytes_until_nul(struct bytes padded)
{
	if (padded.size)
		padded.size = strnlen((const char *)padded.data, padded.size);
	return padded;
}

/* A NUL-terminated string; a missing terminator is an overrun. */
static inline struct bytes cursor_string(struct cursor *cursor)
{
	struct bytes string = bytes_until_nul((struct bytes){cursor->at, cursor->left});

	cursor_take(cursor, string.size + 1);
	return string;
}
