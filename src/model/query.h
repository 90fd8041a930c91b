/*
 * Which samples are wanted, and what each weighs. A view applies it. A reader may apply part of it
 * first, through the same functions, to save work.
 */
#pragma once

#include "model/thread_filter.h"
#include "model/time_range.h"

/* Which time is measured. */
enum measure {
	MEASURE_EVENT,   /* whatever the event counts */
	MEASURE_OFF_CPU, /* from when a thread leaves its CPU until it runs again */
	MEASURE_WALL,    /* that, and the time on a CPU */
};

struct query {
	const char *event;           /* a name or a pattern; null for the default */
	bool defaults_to_all_events; /* rather than to the first that has samples */
	string_vec other_events;     /* that are shown beside it, with their ratio to it */
	enum measure measure;
	bool by_waker;           /* each wait is divided at its wake-up, and shows its waker */
	bool weighs_latency;     /* each sample is divided by its parallelism */
	bool takes_every_event;  /* to find the files that they need; the sum means nothing */
	bool takes_first_column; /* of text with two weights on each line */
	bool keeps_levels_apart; /* by default cycles:u and cycles:k are added up */

	bool weighs_samples;      /* each as one */
	const char *weight_field; /* or null */
	const char *condition;    /* on a tracepoint's fields; or null */
	string_vec leaf_fields;

	struct thread_filter *threads;       /* null if all are wanted */
	const struct time_range *time_range; /* likewise */
};

static inline bool query_uses_fields(const struct query *query)
{
	return query->weight_field || query->condition || query->leaf_fields.count;
}
