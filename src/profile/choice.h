/* Which of a capture's events make up the profile. */
#pragma once

#include "perfdata/capture.h"
#include "profile/options.h"
#include "profile/source.h"

/*
 * Sets `chosen` for the first event that the options allow and that has samples, and
 * for its other core types. Before anything is read, `totals` is null. Returns the event, or null.
 */
const struct event *choose_events(const struct capture *capture,
                                  const struct profile_options *options,
                                  const struct amount *totals, bool *chosen);

/* Why there is nothing to show. `damage` is what the reading found. */
void explain_no_samples(const struct capture *capture, const char *wanted,
                        const struct amount *totals, const struct notes *damage,
                        struct error *error);

enum unit event_unit(const struct event *event);
