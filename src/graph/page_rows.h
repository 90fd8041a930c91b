/* The samples of a page's events, with their times rounded down to a step. */
#pragma once

#include "graph/page_threads.h"

/* Past so many in all, the step grows, and samples that are alike within one step are merged. */
#define MOST_PAGE_ROWS 3000000

/* Samples of one stack and thread that start in the same step, and end in the same step. */
struct page_row {
	u64 start; /* in steps from the start of the recording */
	struct amount amount;
	u64 crossed; /* how many ends of steps a wait lasts beyond */
	u64 head;    /* of the waits' weight, what lies in their first step */
	u32 node;    /* of the event's view */
	u32 thread;
	bool is_wait, is_joined;
};

typedef VEC(struct page_row) page_row_vec;

struct event_rows {
	page_row_vec timed;   /* in time order */
	page_row_vec untimed; /* they count in the whole, but in no range of time */
};

struct page_rows {
	u64 step; /* in nanoseconds; 0 if the page has no times */
	u64 end;  /* of the last sample or wait, from the start of the recording */
	bool is_coarse;
	VEC(struct event_rows) events;
};

struct page_rows page_rows_of(const struct event_views *views, const struct page_threads *threads,
                              bool has_times);
void page_rows_release(struct page_rows *rows);
