/* Counts the query's other events into a view, under the same filters and labels as its own. */
#pragma once

#include "view/build.h"
#include "view/selection.h"

/* The fields that a query names are those of its own event, so the result has none. */
struct query query_for_other_event(const struct query *query, const char *event);
/* Of the profile that `chosen` is of. Fails if it did not record one of them. */
bool add_other_events(struct view_builder *builder, const struct selection *chosen,
                      struct error *error);
/* The view with that event's amounts for its own. It borrows everything, and is not released. */
struct view view_of_other_event(const struct view *view, const struct other_event *other);
