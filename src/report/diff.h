/* A comparison in words, and as JSON. */
#pragma once

#include "analysis/comparison.h"
#include "base/writer.h"
#include "report/terminal.h"

/* "+30%", "new" or "gone". */
void add_change(struct text *text, double change);
/* How the totals differ, and how the two sides were lined up. */
void describe_scaling(const struct comparison *comparison, struct text *text);
/* That nothing changed and what could have been seen, or how many changes were too small to list.
 */
void describe_what_is_left(const struct comparison *comparison, struct text *text);

void write_diff_text(const struct comparison *comparison, const struct terminal *terminal,
                     struct writer *writer);
void write_diff_json(const struct comparison *comparison, struct writer *writer);
