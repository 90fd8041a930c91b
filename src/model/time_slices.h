/* Samples by when they were taken, in a fixed number of slices, so that none has to be kept. */
#pragma once

#include "base/index.h"
#include "model/amount.h"

/* perf gives its off-CPU totals made-up times from here on. */
#define FIRST_MADE_UP_TIME 0xffffffff00000000

/* On a recording's clock. The end is not part of it. */
struct window {
	u64 from, to;
};

/* The times of a first and a last sample. Both are 0 if none has a time. */
struct span {
	u64 first, last;
};

static inline void span_include(struct span *span, struct span other)
{
	if (!other.first)
		return;
	span->first = span->first ? MIN(span->first, other.first) : other.first;
	span->last = MAX(span->last, other.last);
}

#define ALL_TIME ((struct window){0, UINT64_MAX})

/* Slices below `count` divide the window. The next `count` hold what lies outside it. */
struct time_slices {
	struct window window;
	u64 first_time, last_time; /* of the chosen events; needed only for more than one slice */
	u32 count;
	bool keeps_inside, keeps_outside;
	bool cuts_waits; /* at the edges of the window; else a wait lies where it starts */
};

/* What one sample adds to one slice. */
struct slice_part {
	u32 slice;
	u64 weight;
};

/* Returns how many parts there are: two only for a wait across an edge of the window. */
size_t time_slices_split(const struct time_slices *slices, u64 time, u64 weight, bool is_wait,
                         struct slice_part parts[2]);
/* Which of `count` slices holds a position from 0 to 1. */
u32 slice_at(double position, u32 count);
struct window window_intersection(struct window a, struct window b);
u64 window_overlap(struct window a, struct window b);

/* The part of a total that lies in one slice. */
struct slice_total {
	u32 total, slice;
	struct amount amount;
};

/* All zeros is an empty table. */
struct slice_table {
	VEC(struct slice_total) rows;
	struct index index;
};

void slice_table_count(struct slice_table *table, const struct time_slices *slices, u32 total,
                       u64 time, u64 weight, bool is_wait);
void slice_table_release(struct slice_table *table);
