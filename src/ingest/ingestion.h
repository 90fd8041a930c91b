/* From an open input that holds a capture to stacks in a profile. */
#pragma once

#include "ingest/location_index.h"
#include "ingest/pass.h"

/* A capture that has been read, with the verdicts on its files. It must stay in place. */
struct analysis {
	struct capture capture;
	struct module_table modules;
	struct resolver *resolver;
	struct plan plan;
	struct reading reading;
	struct location_index locations_seen;
};

/*
 * Needs analysis_release() even if it fails. Having no samples is no failure. `previous` is that of
 * the input before, or null: a file of a series lacks the mappings of all but one process.
 */
bool analysis_run(struct analysis *analysis, const struct input *input,
                  const struct analysis *previous, const struct profile_options *options,
                  const struct resources *resources, struct error *error);
void analysis_release(struct analysis *analysis);
/* False, with the reason, if the chosen event has none. */
bool analysis_has_samples(const struct analysis *analysis, struct error *error);

/* Adds a source to the profile, and its stacks. */
bool profile_add_analysis(struct profile *profile, const struct analysis *analysis,
                          const struct resources *resources, struct error *error);
