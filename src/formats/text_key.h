/* A 64-bit hash that stands for a piece of text, which is then not compared further. */
#pragma once

#include "base/index.h"

static ALWAYS_INLINE u64 word_at(const u8 *data)
{
	u64 word;

	memcpy(&word, data, sizeof(word));
	return word;
}

/* Even and odd words go into separate hashes, which the CPU computes side by side. */
static ALWAYS_INLINE u64 extend_key(u64 key, struct bytes text)
{
	u64 even = extend_fingerprint(key, text.size), odd = even * 0xbf58476d1ce4e5b9;
	u8 padded[2 * sizeof(u64)] = {0};
	const u8 *last = padded;

	if (text.size >= sizeof(padded))
		last = text.data + text.size - sizeof(padded);
	else if (text.size)
		memcpy(padded, text.data, text.size);
	for (size_t at = 0; at + sizeof(padded) < text.size; at += sizeof(padded)) {
		even = extend_fingerprint(even, word_at(text.data + at));
		odd = extend_fingerprint(odd, word_at(text.data + at + sizeof(u64)));
	}
	return extend_fingerprint(extend_fingerprint(even, word_at(last)),
	                          extend_fingerprint(odd, word_at(last + sizeof(u64))));
}

static ALWAYS_INLINE u64 text_key(struct bytes text)
{
	return extend_key(start_fingerprint(0), text);
}

/* Takes 16 bytes with one multiplication. No text has the constant, which would erase the key. */
static ALWAYS_INLINE u64 extend_key_by_two_words(u64 key, const u8 *data)
{
	u64 first = word_at(data), second = word_at(data + sizeof(u64));
#ifdef __SIZEOF_INT128__
	u64 left = key ^ first, right = second ^ 0xd6e8feb86659fd93;

	return left * right ^ (u64)((__uint128_t)left * right >> 64);
#else
	return extend_fingerprint(extend_fingerprint(key, first), second);
#endif
}

/* Another key, which is quicker for hundreds of bytes. */
static inline u64 long_text_key(struct bytes text)
{
	u64 a = start_fingerprint(text.size), b = a, c = a, d = a;
	size_t at = 0;

	for (; at + 64 <= text.size; at += 64) {
		a = extend_key_by_two_words(a, text.data + at);
		b = extend_key_by_two_words(b, text.data + at + 16);
		c = extend_key_by_two_words(c, text.data + at + 32);
		d = extend_key_by_two_words(d, text.data + at + 48);
	}
	u64 key = extend_fingerprint(extend_fingerprint(text_key(bytes_from(text, at)), a), b);

	return extend_fingerprint(extend_fingerprint(key, c), d);
}
