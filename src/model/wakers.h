/* The frames that a view by waker adds, which the readers of its output must know again. */
#pragma once

#include "base/types.h"

enum waker_marker {
	MARKER_THREAD,
	MARKER_TIMER,
	MARKER_INTERRUPT,
	MARKER_SOFTIRQ,
	MARKER_UNKNOWN,
	MARKER_RUNNABLE,
	WAKER_MARKER_COUNT,
};

static inline const char *waker_marker_name(enum waker_marker marker)
{
	static const char *const names[WAKER_MARKER_COUNT] = {
		[MARKER_THREAD] = "[woken by thread]",
		[MARKER_TIMER] = "[woken by timer]",
		[MARKER_INTERRUPT] = "[woken by interrupt]",
		[MARKER_SOFTIRQ] = "[woken by softirq]",
		[MARKER_UNKNOWN] = "[waker unknown]",
		[MARKER_RUNNABLE] = "[runnable]"};

	return names[marker];
}
