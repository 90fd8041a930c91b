/* What the HTML page holds of a recording. viewer/page/recording.js reads it. */
#pragma once

#include "base/json.h"
#include "graph/graph.h"
#include "view/event_views.h"

/* Supplies the text of source lines. */
struct source_text {
	/* Empty if it is not to be had. */
	struct bytes (*line)(struct source_text *text, const char *module, const char *file,
	                     u32 line);
};

struct page {
	const struct graph *graph; /* of the first event; its view has its samples */
	const struct event_views *events;
	struct profile *const *profiles;
	size_t profile_count;
	struct source_text *source_text; /* null unless the user asked for it */
	json_t *command;                 /* the words from which the page makes its commands */
	struct notes *notes;             /* on what it lacks */
	struct pool *pool;
};

/* What the views of a page's events need. */
static inline struct view_needs page_needs(const struct query *query, bool lines)
{
	return (struct view_needs){.samples = true,
	                           .threads = true,
	                           .waits = !query->weighs_samples,
	                           .lines = lines,
	                           .aligned_recordings = true};
}

/* In zlib's format: a line of JSON, and then columns of varints. */
void add_page_data(const struct page *page, struct text *out);
