/* Takes the profiles of a command's inputs as they are read, and adds each to its views. */
#pragma once

#include "view/build.h"

/* Is shown each profile after the views, while it has its tables. */
struct profile_observer {
	bool (*observe)(struct profile_observer *observer, const struct profile *profile,
	                struct error *error);
	void (*start_again)(struct profile_observer *observer);
};

struct collector {
	struct profile_sink sink;
	struct request request; /* what the views need together */
	/* Called before a profile is added. It may refuse the source, or add warnings to it. */
	bool (*check)(void *context, struct source *source, struct error *error);
	void *context;
	struct profile_observer *observer; /* or null */
	struct pool *pool;                 /* likewise */
	bool keeps_tables;                 /* else only the sources outlast the adding */

	VEC(struct view_builder) builders;
	VEC(struct profile *) profiles;
	bool waits_for_all; /* nothing can be added until every input has been read */
};

/* All zeros but for its sink. It must outlive its views, which borrow the sources. */
struct collector collector_start(void);
void collector_release(struct collector *collector);

/* Initialises the view. The queries of all views must be alike, but for their column. */
void collector_add_view(struct collector *collector, struct view *view,
                        const struct view_options *options, struct view_needs needs);
/* After the views were added, and before the first of so many inputs is read. */
void collector_expect(struct collector *collector, size_t input_count);
/* After the last. Errors name the source. */
bool collector_finish(struct collector *collector, struct error *error);
