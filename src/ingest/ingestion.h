/* From an open input that holds a capture to a profile. */
#pragma once

#include "ingest/location_index.h"
#include "ingest/pass.h"

/* A capture that has been read, with the files that name its modules. It must stay in place. */
struct ingestion {
	struct capture capture;
	struct module_table modules;
	struct resolver *resolver;
	struct resolver *guessing_resolver; /* the one before the ending came, or null */
	struct plan plan;
	struct pass pass;
	struct location_index index;
	u32 *mappings; /* of each module, among the source's; or NO_ID */

	/* What the next file of a series needs, besides the pass's machine. */
	u64 recording_id, recording_start;
};

/*
 * Null on failure; having no samples is none. Needs ingestion_release() either way. `previous` is
 * that of the input before, or null: a file of a series lacks the mappings of all but one process.
 * An input with a feed is unpacked if the capture cannot be read from that.
 */
struct profile *ingest_capture(struct ingestion *ingestion, struct input *input,
                               const struct ingestion *previous,
                               const struct ingest_options *options,
                               const struct resources *resources, struct error *error);
void ingestion_release(struct ingestion *ingestion);
