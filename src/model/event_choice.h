/* Which of a source's events a query means. */
#pragma once

#include "model/profile.h"
#include "model/query.h"

#define OFF_CPU_NAME "off-cpu"
#define WALL_TIME_NAME "wall-time"
#define ALL_EVENTS "*"
#define LATENCY_PREFIX "latency-" /* before the name of its event */

enum event_role {
	ROLE_NONE,
	ROLE_SAMPLES, /* its samples count with their own weight */
	ROLE_WAITS,   /* the waits that it starts or measures count */
};

enum choice_problem {
	CHOICE_MADE,
	CHOICE_NO_EVENT, /* none that matches has samples */
	CHOICE_NO_WAITS,
	CHOICE_NO_CLOCK, /* wall time needs a clock beside the waits */
};

struct event_choice {
	enum choice_problem problem;
	u8 *roles;                        /* an enum event_role for each event */
	const struct source_event *first; /* which gives the sum its unit; null if there is none */
	const struct source_event *with_fields; /* the one that the query's fields are of */
	const char *pattern; /* that chose the events, which may then be unlike; or null */
};

/*
 * The first event that the query allows and that has samples, with its twins and its parts for
 * other core types and privilege levels. Before a source is read, `has_counts` is false and every
 * event is taken to have samples.
 */
struct event_choice choose_events(const struct source *source, const struct query *query,
                                  bool has_counts);
void event_choice_release(struct event_choice *choice);

/* Whether the samples of a context are among the chosen ones. */
bool event_choice_includes(const struct event_choice *choice, const struct source *source,
                           const struct context *context);
/* Whether the query's fields are those of this event. */
bool event_choice_has_fields(const struct event_choice *choice, const struct source_event *event);

/* Gathers the events of a sum, so that its name says no more than holds for all of them. */
struct event_sum {
	const char *name; /* that sorts first; null while the sum is empty */
	bool names_differ, pmus_differ;
	unsigned levels;
};

void event_sum_add(struct event_sum *sum, const struct source_event *event);
void event_sum_add_name(const struct event_sum *sum, struct text *name);
