/*
 * Names the frames of a stored profile from files that were not at hand when it was written. They
 * are found and checked as for its capture, and no stored name gives way to a worse one.
 */
#pragma once

#include "ingest/location_index.h"
#include "ingest/origin.h"

/* The files that were found for one profile. It borrows the source, and must stay in place. */
struct late_symbols {
	struct recalled_capture recalled;
	struct resolver *resolver;
	struct location_index index; /* its addresses are numbered as the profile's locations */
	const struct binding *
		*accepted; /* of each mapping; null unless it may replace what is stored */
};

/* The profile must be all of request_everything(). `input` is the file that held it. */
void late_symbols_add(struct late_symbols *late, const struct input *input, struct profile *profile,
                      struct perf_switches perf, const struct resources *resources);
/* Null unless files were found that agree with the profile. All zeros has none. */
const struct binding *late_symbols_binding(const struct late_symbols *late, u32 mapping);
void late_symbols_release(struct late_symbols *late);
