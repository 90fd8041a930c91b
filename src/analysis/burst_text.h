/* The words about bursts and stalls that a timeline's text, JSON and picture share. */
#pragma once

#include "analysis/timeline.h"

#define NO_BURSTS "No bursts or stalls: no rate, mix of functions or pause departs from the rest."

struct timeline_report {
	const struct view *view;
	const struct timeline *timeline;
	const char *arguments; /* the inputs and options that gave it, ready for a shell */
	const char *time_option;
};

void describe_burst(const struct timeline_report *report, const struct episode *burst,
                    struct text *text);
/* "burst" or "stall". */
const char *episode_kind_name(enum episode_kind kind);
/* Null if it is unknown. The task may be NO_ID. */
const char *task_name(const struct timeline *timeline, u32 task);
/* Such as "worker (4711)". */
void add_task(const struct timeline *timeline, u32 task, struct text *text);
/* Such as "12 samples", or a time if that is what the timeline weighs. */
void add_timeline_load(const struct timeline *timeline, u64 load, struct text *text);
/* The line that runs `command` on the burst alone. */
void add_burst_command(const struct timeline_report *report, const struct episode *burst,
                       const char *command, struct text *text);

static inline double in_seconds(u64 nanoseconds)
{
	return (double)nanoseconds / NS_PER_SECOND;
}
