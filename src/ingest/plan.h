/* What a reading is to do with the samples of each event. */
#pragma once

#include "perfdata/condition.h"
#include "profile/options.h"
#include "profile/source.h"

#define WAIT_REMEDY                                                                                \
	"record with -g -e sched:sched_switch and --switch-events or -a, or with -g -e "           \
	"context-switches/period=1/ --switch-events, or with --off-cpu"

enum role {
	ROLE_NONE,
	ROLE_SAMPLE, /* it counts with its own weight */
	ROLE_SWITCH, /* it marks the start of a wait, whose length is its weight */
	ROLE_WAIT,   /* perf's offcpu-time: its weight is the length of a wait */
};

struct plan {
	u8 *roles; /* by event */
	const struct event
		*event; /* that names the profile; null if nothing asked for has samples */
	bool has_switch_records;

	/* Of `event`, or of the switch event. */
	struct tracepoint tracepoint;
	struct condition where;
	VEC(const struct field *) leaves;
	const struct field *weight;
};

/*
 * Chooses the first event that the options allow and that has samples, with its twins and its parts
 * for other core types and privilege levels. Before anything is read `totals` is null. Needs
 * plan_release() even if it fails.
 */
bool plan_make(struct plan *plan, const struct capture *capture,
               const struct profile_options *options, const struct amount *totals,
               struct error *error);
void plan_release(struct plan *plan);

/* The name of the sum of the chosen events. The plan must have an event. */
void plan_add_event_name(const struct plan *plan, const struct capture *capture, struct text *name);

/* Whether the samples of this event have the plan's tracepoint fields. */
static inline bool plan_fields_apply(const struct plan *plan, const struct event *event)
{
	return plan->event && event->type == plan->event->type &&
	       event->config == plan->event->config;
}

/* Why there is nothing to show. `damage` is what the reading found. */
void explain_no_samples(const struct capture *capture, const char *wanted,
                        const struct amount *totals, const struct notes *damage,
                        struct error *error);

enum unit event_unit(const struct event *event);
