/* Looks for a piece of text in a name. */
#pragma once

#include "base/types.h"

/* The offset of its first occurrence, or the size of the text if there is none. */
static inline size_t find(struct bytes text, const char *part)
{
	const u8 *found = text.size ? memmem(text.data, text.size, part, strlen(part)) : NULL;

	return found ? (size_t)(found - text.data) : text.size;
}

static inline bool contains(struct bytes text, const char *part)
{
	return find(text, part) < text.size;
}
