/* What a row of a report says of another event: its shares, and its ratio to the row's own. */
#pragma once

#include "analysis/ratio.h"
#include "base/json.h"
#include "report/terminal.h"

#define RATIO_CELL_WIDTH 10

/* Faint and with a question mark if it rests on too few samples. */
void add_ratio_cell(struct text *out, const struct terminal *terminal,
                    const struct ratio_scale *scale, struct amount own, struct amount other);
/* A line for each of the view's other events, numbered as their columns are. */
void add_ratio_summaries(struct text *out, const struct view *view);
/* Null where the row has none of its own event. */
json_t *json_ratio(struct amount own, struct amount other);
/* The totals of the view's other events. */
json_t *json_other_events(const struct view *view);
