/* A callback by which a long task reports its progress. Only the main thread reports. */
#pragma once

#include "base/types.h"

struct progress {
	/* `total` is 0 when it is not known. Both count bytes. */
	void (*report)(struct progress *progress, const char *activity, u64 done, u64 total);
};

static inline void progress_report(struct progress *progress, const char *activity, u64 done,
                                   u64 total)
{
	if (progress)
		progress->report(progress, activity, done, total);
}
