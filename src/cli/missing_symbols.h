/* Advice on how to supply the names that a view lacks. */
#pragma once

#include "analysis/missing_names.h"

void add_missing_fix(const struct missing_list *list, const struct missing_names *missing,
                     struct text *text);
/* A sentence on the worst of them; nothing if few are missing. */
void summarize_fix(const struct view *view, struct text *fix);
