/* Weights as people read them. */
#pragma once

#include "base/weight.h"
#include "view/view.h"

/* In the most fitting unit, such as "1.25 s". */
void add_duration(struct text *text, double nanoseconds);
/* A duration, or a count with its noun. `noun` is null for the unit's own. */
void add_quantity(struct text *text, const struct view *view, u64 weight, const char *noun);
/* Such as "cpu-clock: 1.25 s in 1,250 samples". */
void add_total(struct text *text, const struct view *view, const char *noun);
/* What the profile's weights count, unless that is time. */
const char *weight_noun(const struct view *view);
/* As "2026-01-31 23:59:59 UTC". */
void add_date(struct text *text, u64 nanoseconds_since_1970);
