/* A view of each thing that some profiles can show: every event, its waits and its latency. */
#pragma once

#include "view/build.h"

struct event_view {
	struct view_options options; /* as given, but for the event and the measure */
	struct view view;
};

struct event_views {
	VEC(struct event_view *) list; /* the one that the options ask for comes first */
	bool has_other_event;  /* the second is the query's first other event, which has samples */
	struct notes left_out; /* the events to which the options cannot apply, and why */
};

/*
 * The profiles must have been read without a query, and still have their tables. Needs
 * event_views_release() even if it fails.
 */
bool event_views_build(struct event_views *views, struct profile *const *profiles, size_t count,
                       const struct view_options *options, struct view_needs needs,
                       struct error *error);
/* What tells it from the others. Null if its event has no name. */
const char *event_view_name(const struct event_view *event);
void event_views_release(struct event_views *views);
