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
