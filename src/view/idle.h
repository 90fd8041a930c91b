/* The gaps between samples, for outputs in which each sample lasts as long as it weighs. */
#pragma once

#include "view/view.h"

/*
 * From the start of the first sample to the end of the last. Empty unless the samples have times
 * and weigh time, since a gap cannot be measured in events.
 */
struct span time_axis(const struct view *view);
/* When the sample ends; 0 if its time is not known. */
u64 sample_end(const struct view_sample *sample);
/* The time from `busy_until` to the sample; 0 if that is no more than a timer's jitter. */
u64 idle_before(const struct view_sample *sample, u64 busy_until);
