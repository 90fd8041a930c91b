/* Finds the end of a call chain in perf script text. Most of the text is read only by this. */
#pragma once

#include "base/lines.h"

typedef u8 byte_vector __attribute__((vector_size(16)));

#define BYTES_SEARCHED_AT_ONCE (4 * sizeof(byte_vector))
/* The CPU's own prefetching stops at the end of each page. */
#define BYTES_FETCHED_AHEAD (2 * KIB)

/* Whether a line without a tab follows one of the bytes. Reads one byte more. */
static ALWAYS_INLINE bool has_last_tabbed_line(const u8 *data)
{
	byte_vector found = {0}, here, next;
	u64 halves[2];

#pragma GCC unroll 4
	for (size_t at = 0; at < BYTES_SEARCHED_AT_ONCE; at += sizeof(here)) {
		memcpy(&here, data + at, sizeof(here));
		memcpy(&next, data + at + 1, sizeof(next));
		found |= (byte_vector)((here == '\n') & (next != '\t'));
	}
	memcpy(halves, &found, sizeof(halves));
	return halves[0] | halves[1];
}

/* The lines at the start of the text that start with a tab. */
static inline struct bytes tabbed_lines(struct bytes text)
{
	size_t size = 0;

	if (!bytes_start_with(text, "\t"))
		return bytes_slice(text, 0, 0);
	while (size + BYTES_SEARCHED_AT_ONCE < text.size &&
	       !has_last_tabbed_line(text.data + size)) {
		prefetch(text.data + MIN(size + BYTES_FETCHED_AHEAD, text.size));
		size += BYTES_SEARCHED_AT_ONCE;
	}
	struct bytes rest = bytes_from(text, size);

	do
		take_until(&rest, '\n');
	while (bytes_start_with(rest, "\t"));
	return bytes_slice(text, 0, text.size - rest.size);
}
