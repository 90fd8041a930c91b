/* The threads that a page tells apart: one for each thread id, since a filter can do no more. */
#pragma once

#include "base/json.h"
#include "view/event_views.h"

struct page_threads {
	bool has_ids;          /* if not, all samples are of thread 0 */
	struct numbering tids; /* in rising order */
};

struct page_threads page_threads_of(const struct event_views *views);
void page_threads_release(struct page_threads *threads);

static inline u32 page_thread_of(const struct page_threads *threads, u32 tid)
{
	return threads->has_ids ? numbering_find(&threads->tids, tid) : 0;
}

/* Their ids and names. Threads of several inputs that share an id have all their names. */
json_t *describe_page_threads(const struct page_threads *threads, struct profile *const *profiles,
                              size_t count);
