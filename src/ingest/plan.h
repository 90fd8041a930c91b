/* What a pass over a capture is to count of each event, and how it reads a tracepoint's fields. */
#pragma once

#include "model/event_choice.h"
#include "model/field_query.h"
#include "model/request.h"
#include "perfdata/sample.h"
#include "perfdata/tracepoint.h"

struct event_plan {
	bool counts_samples;
	bool starts_waits;
	bool wakes_threads;
	/* It is counted only until the event that is expected to be chosen has a sample. */
	bool is_fallback;

	struct tracepoint tracepoint;
	const struct field *state, *leaving_task, *coming_task; /* of a context switch, or null */
	const struct field *woken_task;                         /* of a wake-up, or null */
	const struct field *running_task, *flags;               /* of any tracepoint, or null */
	u64 memory_type; /* its sample type, if its fields are those of a memory access; else 0 */
	bool reads_fields;
	struct field_query fields;
};

struct plan {
	const struct request *request;
	VEC(struct event_plan) events;
	u32 expected_event; /* NO_ID if there is none */
	bool has_waits, has_wakers, has_parallelism;
	bool holds_much; /* as in struct reader_options */
};

/* Adds the tracepoints' fields to the source's events, which must have been described. */
void plan_make(struct plan *plan, const struct capture *capture, struct source *source,
               const struct request *request);
void plan_release(struct plan *plan);

/* Of two plans for one request, whose events differ at most in their names. */
bool plan_counts_alike(const struct plan *a, const struct plan *b);
bool plan_counts(const struct plan *plan, const struct source *source, u32 event);

/* Sets `values` to the fields of a sample. Strings that nothing asks for are left empty. */
void plan_read_fields(const struct plan *plan, u32 event, const struct sample *sample,
                      struct profile *profile, u64_vec *values);
/* Sets to zero those that the request has no more use for, so that contexts merge. */
void plan_clear_unused_fields(const struct plan *plan, u32 event, u64_vec *values);
