/* The sentences about a comparison that its text and its graph share. */
#pragma once

#include "analysis/comparison.h"

/* "+30%", "new" or "gone". */
void add_change(struct text *text, double change);
/* "+21% to +39%", or "+5.0% to +6.2% of total" for what is new or gone. Noise must be judged. */
void add_interval(struct text *text, const struct comparison *comparison,
                  const struct difference *difference);
/* Nothing unless the work of each side is known. */
void describe_cost_per_request(const struct comparison *comparison, struct text *text);
/* What is known of the variance between runs. Nothing if it plays no part. */
void describe_runs(const struct comparison *comparison, struct text *text);
/* How the totals differ, and how the two sides were lined up. */
void describe_scaling(const struct comparison *comparison, struct text *text);
/* That nothing changed and what could have been seen, or how many changes were too small. */
void describe_what_is_left(const struct comparison *comparison, struct text *text);
