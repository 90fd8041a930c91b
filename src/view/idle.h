/* The gaps between samples, for outputs in which each sample lasts as long as it weighs. */
#pragma once

#include "view/view.h"

/* Time since the first sample, measured in the view's weights. */
struct time_axis {
	bool exists; /* the samples have times, and weigh time or cycles */
	u64 start;   /* on the recording's clock */
	double weight_per_nanosecond;
	u64 length; /* to the end of the last sample */
};

bool view_weighs_cycles(const struct view *view);
struct time_axis time_axis_of(const struct view *view);
/* Where on the axis the sample ends; 0 if it has no place there. */
u64 sample_end(const struct time_axis *axis, const struct view_sample *sample);
/* From `busy_until` on the axis to the sample; 0 if that is no more than a timer's jitter. */
u64 idle_before(const struct time_axis *axis, const struct view_sample *sample, u64 busy_until);
