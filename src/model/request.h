/*
 * What a command needs of a profile. A reader may leave out or merge whatever is not asked for; a
 * view gives the same result if it does not.
 */
#pragma once

#include "model/profile.h"
#include "model/query.h"

/* What threads and contexts are told apart by, besides their event and the thread's name. */
enum context_detail {
	KEEP_PROCESS_NAME = 1 << 0,
	KEEP_PID = 1 << 1,
	KEEP_TID = 1 << 2,
	KEEP_CPU = 1 << 3,
	KEEP_CGROUP = 1 << 4,
	KEEP_ALL_CONTEXT = (1 << 5) - 1,
};

struct request {
	const struct query *query; /* null for every event, wait, field and thread */
	unsigned context;          /* a set of enum context_detail */
	bool inlined_calls, lines, addresses;
	bool unwind_ranges; /* of the locations that have no symbol */
	bool short_names, full_names;
	bool wakers;              /* of whole waits; a query by waker needs no asking */
	bool possible_callers;    /* see struct location */
	bool keeps_method_chains; /* a JVM's A->B->C stays one function, as in perf */

	bool samples;
	u64 spool_limit;    /* how many bytes of samples may go to a spool */
	u32 slice_count;    /* 0 unless the samples are wanted by time, or there is a time range */
	bool outside_range; /* slices of what the time range leaves out are wanted too */
};

/* Everything that a source has. */
struct request request_everything(void);
/* Adds what `other` needs. The two must have the same query. */
void request_add(struct request *request, const struct request *other);

/* How much of a source's span request_prepare() must know. */
enum span_need { SPAN_NOT_NEEDED, SPAN_START, SPAN_WHOLE };

enum span_need request_span_need(const struct request *request);
/* Makes the profile keep slices or samples. Call it before counting, once the span is known. */
void request_prepare(const struct request *request, struct profile *profile);
/* The slices of a request that has some. The source must have times. */
struct time_slices request_time_slices(const struct request *request, const struct source *source);

/* Takes over each profile as soon as it has been read, so that its tables can be let go. */
struct profile_sink {
	bool (*take)(struct profile_sink *sink, struct profile *profile, struct error *error);
	/* Forgets all that it has taken, which will come again in another order. */
	void (*start_again)(struct profile_sink *sink);
};
