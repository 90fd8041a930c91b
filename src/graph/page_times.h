/* What a page knows of time besides its samples: its span, the time of day, and the bursts. */
#pragma once

#include "graph/page_rows.h"

/* Whether a range that counts from the start selects the same as the page would. Notes why not. */
bool page_can_have_times(const struct event_views *views, struct notes *notes);

/* From the first sample of the events to the last, counted from the start of the recording. */
json_t *describe_event_span(const struct view *view);
/* `shown` is the view of the first event, with its samples. Notes a coarse step. */
json_t *describe_page_times(const struct event_views *views, const struct page_rows *rows,
                            const struct view *shown, struct notes *notes);
