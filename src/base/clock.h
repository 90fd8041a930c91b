/* The time, for deadlines and progress. */
#pragma once

#include <time.h>

#include "base/types.h"

/* Good to a few milliseconds, and so cheap enough to ask for all the time. */
static inline double seconds_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / NS_PER_SECOND;
}
