/* The sentences about a comparison that its text and its graph share. */
#pragma once

#include "analysis/comparison.h"

/* "+30%", "new" or "gone". */
void add_change(struct text *text, double change);
/* How the totals differ, and how the two sides were lined up. */
void describe_scaling(const struct comparison *comparison, struct text *text);
/* That nothing changed and what could have been seen, or how many changes were too small. */
void describe_what_is_left(const struct comparison *comparison, struct text *text);
