/* What the readers of text share: the text as lines, and an account of the unreadable ones. */
#pragma once

#include "base/text.h"
#include "model/source.h"

/* UTF-8 whose lines end in a newline. It lies in `bytes` or in `storage`, which must be empty. */
struct bytes text_as_lines(struct bytes bytes, struct text *storage);

struct bad_lines {
	u64 count, first_number;
	struct bytes first;
};

/* In any order. */
void bad_lines_add(struct bad_lines *bad, u64 number, struct bytes line);
/* Adds a sentence on them, if there are any. */
void bad_lines_report(const struct bad_lines *bad, struct notes *damage);
