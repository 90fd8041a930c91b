/* The outputs of one input: whether they are up to date, and making or deleting them. */
#pragma once

#include "batch/inputs.h"
#include "batch/record.h"

/* What all inputs of a run share. */
struct results {
	const struct batch *batch;
	u64 run_stamp; /* of the program, its options and the supplied symbols */
	struct record_store records;
	struct lookup_cache lookups;
};

struct results results_start(const struct batch *batch);
void results_release(struct results *results);

/* The input's manifest entry if its outputs are up to date, else null. */
json_t *results_reuse(struct results *results, const struct batch_input *input);
/* In a worker process. Converts the input and records its outputs; returns its entry. */
json_t *results_make(struct results *results, const struct batch_input *input, unsigned threads);

/* For each format, of the file in its place; 0 if there is none or the format is unwanted. */
u64_vec results_fingerprint(const struct results *results, const struct batch_input *input);
/*
 * Deletes the outputs that a batch wrote; any other file in their place is the user's. `before` is
 * from results_fingerprint(), and tells those of a conversion that did not get to its record.
 */
void results_delete(struct results *results, const struct batch_input *input,
                    const u64_vec *before);
