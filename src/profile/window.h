/* --time: a stretch of a profile's time. It works on moments, so on any input that has times. */
#pragma once

#include "profile/profile.h"

enum time_base {
	TIME_OPEN,
	TIME_ELAPSED,
	TIME_PERCENT,
	TIME_CAPTURE_CLOCK,
	TIME_OF_DAY,
	TIME_DATE
};

struct time_point {
	enum time_base base;
	u64 nanoseconds; /* for a percentage, as if it were seconds */
};

struct time_range {
	struct time_point from, to;
};

/* On the capture's clock. */
struct window {
	u64 from, to;
};

bool time_range_parse(const char *text, struct time_range *range);
/* From the first sample to the last, over all sources. Empty if there are no times. */
struct window profile_span(const struct profile *profile);
/* The window's end is outside it. Fails, naming the valid range, if it holds no part of the
 * profile. */
bool time_range_resolve(const struct time_range *range, const struct profile *profile,
                        struct window *window, struct error *error);
/* Keeps what lies inside the window, or else what lies outside. A wait is cut at its edges. */
void profile_keep_window(struct profile *profile, struct window window, bool inside);
