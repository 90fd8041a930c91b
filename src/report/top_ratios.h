/* The columns that a ranking has for other events. */
#pragma once

#include "base/json.h"
#include "report/top.h"

/* Of those columns in text. */
size_t top_ratios_width(const struct top *top);
void add_top_ratio_headings(const struct top *top, struct text *out);
void add_top_ratios(const struct top *top, const struct rank *rank, const struct terminal *terminal,
                    struct text *out);
json_t *json_top_ratios(const struct top *top, const struct rank *rank);
/* These two continue a line. */
void add_top_ratio_csv_headings(const struct top *top, struct text *out);
void add_top_ratios_csv(const struct top *top, const struct rank *rank, struct text *out);
