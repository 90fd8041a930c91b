/* What makes a comparison impossible, and the warnings about what it cannot judge. */
#pragma once

#include "analysis/comparison.h"

/* Fails if the sides count different things, and warns if they were recorded in different ways. */
bool check_likeness(struct comparison *comparison, const struct view *before,
                    const struct view *after, struct error *error);
/* One odd run can keep a large regression from being significant. */
void warn_of_erratic_growth(struct comparison *comparison);
/* One wait can outweigh all others, and yet cannot be told from chance. */
void warn_of_rare_waits(struct comparison *comparison);
