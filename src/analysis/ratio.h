/* How much of another event there is for each unit of a view's own, as instructions per cycle. */
#pragma once

#include "view/view.h"

/* With fewer samples on either side, the error of a ratio is above a third. */
#define FEWEST_SAMPLES_OF_RATIO 10
/* Ratios are told apart up to this factor above and below that of the whole. */
#define RATIO_RANGE 4

/* What the parts of a view are measured against. */
struct ratio_scale {
	struct amount own, other; /* of the whole */
	double factor;            /* for display: a count is shown per second, not per nanosecond */
	bool counts_samples;
};

struct ratio_scale ratio_scale_of(const struct view *view, const struct other_event *other);

static inline double ratio_of(struct amount own, struct amount other)
{
	return share_of(other.weight, own.weight);
}

/* Few samples of the other event will do where they show the ratio to be below the range. */
bool ratio_is_trusted(const struct ratio_scale *scale, struct amount own, struct amount other);
/* In three digits, such as 0.0123 or 4.56M. */
void add_ratio(struct text *text, const struct ratio_scale *scale, double ratio);
/* Such as "page-faults per second of cpu-clock". */
void add_ratio_name(struct text *text, const struct view *view, const struct other_event *other);
/* The other event's total and its ratio over the whole view. */
void add_ratio_summary(struct text *text, const struct view *view, const struct other_event *other);
