/* The second phase: the frames of each distinct location. */
#pragma once

#include "ingest/location_index.h"

enum landmark {
	LANDMARK_NONE,
	LANDMARK_ENTRY,     /* main and the like: only start-up code calls it */
	LANDMARK_OUTERMOST, /* nothing calls it */
};

struct named_location {
	u32 first, count; /* in `frames`, outermost first */
	u32 module;       /* its index, or NO_ID */
	bool has_name;
	u8 landmark;
};

struct naming {
	struct named_location *locations; /* by their ids in the census */
	id_vec frames;
};

void naming_run(struct naming *naming, const struct location_index *locations_seen,
                const struct profile_options *options, const struct resources *resources,
                struct profile *profile);
void naming_release(struct naming *naming);
