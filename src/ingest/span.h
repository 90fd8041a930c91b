/* The times of a capture's first and last samples, for requests that must know them beforehand. */
#pragma once

#include "model/request.h"
#include "perfdata/reader.h"
#include "perfdata/sample.h"

/* Both are 0 while no sample has had a time. */
struct span {
	u64 first, last;
};

static inline void span_add(struct span *span, const struct record *record,
                            const struct sample *sample)
{
	if (!sample->time || sample->time >= FIRST_MADE_UP_TIME)
		return;
	span->first = span->first ? MIN(span->first, sample->time) : sample->time;
	span->last = MAX(span->last, MAX(sample->time, record->followers.last_time));
}

/* For SPAN_START it reads only up to the first sample, which is nearly always the earliest. */
struct span find_span(const struct capture *capture, enum span_need need,
                      struct progress *progress);
