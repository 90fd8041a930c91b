/* The words about bursts that a timeline's text, JSON and picture share. */
#pragma once

#include "analysis/timeline.h"

#define NO_BURSTS "No bursts: neither the rate nor the mix of functions departs from the rest."

struct timeline_report {
	const struct view *view;
	const struct timeline *timeline;
	const char *arguments; /* the inputs and options that gave it, ready for a shell */
	const char *time_option;
};

void describe_burst(const struct timeline_report *report, const struct burst *burst,
                    struct text *text);
/* The line that runs `command` on the burst alone. */
void add_burst_command(const struct timeline_report *report, const struct burst *burst,
                       const char *command, struct text *text);

static inline double in_seconds(u64 nanoseconds)
{
	return (double)nanoseconds / NS_PER_SECOND;
}
