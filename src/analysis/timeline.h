/* Samples over time, and the episodes that stand out: bursts and stalls. */
#pragma once

#include "view/view.h"

enum episode_kind {
	EPISODE_BURST, /* an unusual rate or mix of functions */
	EPISODE_STALL, /* a thread that is otherwise busy did not run */
};

struct episode {
	enum episode_kind kind;
	u64 from, to;      /* nanoseconds after the first sample of the capture */
	u32 function;      /* the frame that sets it apart, or the place of a stall; or NO_ID */
	u32 task;          /* of its main thread; NO_ID for a gap that is no one thread's */
	u32 other_threads; /* that stalled with it */
	u64 samples;
	double share_inside, share_outside; /* of the load that the function is in */
	double rate_ratio;                  /* to the load per second outside */
};

struct long_wait {
	const struct view_sample *sample;
	u32 place; /* a frame, or NO_ID */
};

struct timeline {
	const struct view *view;
	u64 origin;          /* the capture's first sample, on its clock */
	struct window shown; /* likewise: from the first sample to the end of the last */
	const struct view_sample *samples;
	size_t count;
	struct view_task *tasks;      /* the view's */
	u32 *leaves;                  /* by node: the frame whose self it is, or NO_ID */
	bool weighs_time;             /* it has waits */
	VEC(struct episode) episodes; /* in time order */
	VEC(struct long_wait) waits;  /* the longest first */
};

#define TIMELINE_NEEDS                                                                             \
	{                                                                                          \
		.samples = true, .threads = true, .waits = true, .aligned_recordings = true        \
	}

bool timeline_build(struct timeline *timeline, const struct view *view, struct error *error);
void timeline_release(struct timeline *timeline);

/* What a sample adds to the picture: its time if there are waits, and else one. */
static inline u64 sample_load(const struct timeline *timeline, const struct view_sample *sample)
{
	return timeline->weighs_time ? sample->weight : 1;
}

/* A wait lasts as long as it weighs. Any other sample is an instant. */
static inline struct window sample_window(const struct timeline *timeline,
                                          const struct view_sample *sample)
{
	u64 length = timeline->tasks[sample->task].is_wait ? sample->weight : 0;

	return (struct window){sample->time,
	                       MIN(saturating_add(sample->time, length), FIRST_MADE_UP_TIME)};
}

/* Counts the samples in steps of `step` nanoseconds from `start`. To be freed. */
u32 *timeline_count(const struct timeline *timeline, u64 start, u64 step, size_t steps);
/* Likewise their load. A wait is spread over the steps that it lasts. */
u64 *timeline_load(const struct timeline *timeline, u64 start, u64 step, size_t steps);
/* Of some loads; at least 1. */
u64 largest_load(const u64 *loads, size_t size);
/* A stall if there is one, else a burst, or null. `from` and `to` are on the capture's clock. */
const struct episode *episode_during(const struct timeline *timeline, u64 from, u64 to);
/* Fills in its samples, shares and rate, and for a burst its thread. */
void measure_episode(const struct timeline *timeline, struct episode *episode);
