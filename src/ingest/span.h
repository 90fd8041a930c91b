/* The times of a capture's first and last samples, for requests that must know them beforehand. */
#pragma once

#include "ingest/options.h"
#include "perfdata/reader.h"
#include "perfdata/sample.h"

/* Of a sample and those that are handled together with it. */
static inline struct span span_of_sample(const struct record *record, const struct sample *sample)
{
	if (sample->time >= FIRST_MADE_UP_TIME)
		return (struct span){0};
	return (struct span){sample_start(sample, record->event),
	                     MAX(sample->time, record->run_tail.last_time)};
}

/*
 * Adds to `of_events`, which has a span for each event, and returns the span of all. For SPAN_START
 * it reads only up to the first sample, which is nearly always the earliest.
 */
struct span find_span(const struct capture *capture, enum span_need need, struct span *of_events,
                      const struct resources *resources);
