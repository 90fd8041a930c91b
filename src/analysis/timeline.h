/* Samples over time, and the bursts: intervals with an unusual rate or mix of functions. */
#pragma once

#include "view/view.h"

struct burst {
	u64 from, to; /* nanoseconds after the first sample of the capture */
	u32 function; /* the frame that sets it apart, or NO_ID */
	u64 samples;
	double share_inside, share_outside; /* of the samples that the function is in */
	double rate_ratio;                  /* to the rate of samples outside */
};

struct timeline {
	u64 origin;          /* the capture's first sample, on its clock */
	struct window shown; /* likewise: from the first sample to the last */
	const struct view_sample *samples;
	size_t count;
	VEC(struct burst) bursts; /* in time order */
};

bool timeline_build(struct timeline *timeline, const struct view *view, struct error *error);
void timeline_release(struct timeline *timeline);
/* Counts the samples in steps of `step` nanoseconds from `start`. To be freed. */
u32 *timeline_count(const struct timeline *timeline, u64 start, u64 step, size_t steps);
/* Of some counts; at least 1. */
u32 largest_count(const u32 *counts, size_t size);
/* `from` and `to` are on the capture's clock. */
bool touches_burst(const struct timeline *timeline, u64 from, u64 to);
