/* A stretch of time as the user gives it, and where it lies on a source's clock. */
#pragma once

#include "model/source.h"
#include "model/time_slices.h"

enum time_base {
	TIME_OPEN,
	TIME_ELAPSED, /* since the first sample of the recording */
	TIME_PERCENT, /* of the recording */
	TIME_CAPTURE_CLOCK,
	TIME_OF_DAY,
	TIME_DATE,
};

struct time_point {
	enum time_base base;
	u64 nanoseconds; /* for a percentage, as if it were seconds */
};

struct time_range {
	struct time_point from, to;
};

bool time_range_parse(const char *text, struct time_range *range);
/* Whether its place depends on when the recording ends. */
bool time_range_needs_end(const struct time_range *range);
bool time_range_is_in_percent(const struct time_range *range);
bool time_range_needs_wall_clock(const struct time_range *range);
/* The source must have times, and a wall clock if that is needed. */
struct window time_range_window(const struct time_range *range, const struct source *source);
