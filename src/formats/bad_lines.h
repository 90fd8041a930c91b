/* An account of the lines of a text that cannot be read. */
#pragma once

#include "base/text.h"
#include "model/source.h"

#define BAD_LINE_SHOWN_BYTES 120

/* All zeros is none. */
struct bad_lines {
	u64 count, first_number;
	size_t first_size;
	u8 first[BAD_LINE_SHOWN_BYTES];
};

/* In any order. */
void bad_lines_add(struct bad_lines *bad, u64 number, struct bytes line);
/* Adds those of a block that follows `earlier_lines`, among which are all that `bad` has. */
void bad_lines_append(struct bad_lines *bad, const struct bad_lines *block, u64 earlier_lines);
/* Adds a sentence on them, if there are any. */
void bad_lines_report(const struct bad_lines *bad, struct notes *damage);
