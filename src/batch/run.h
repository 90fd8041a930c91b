/* Runs a batch: skips the inputs that are up to date, and hands the others to worker processes. */
#pragma once

#include "batch/batch.h"

struct batch_outcome {
	bool has_failed_input;
	bool has_objection; /* an entry says so */
};

/* Converts, or only joins. False if the batch as a whole failed. There must be no other threads. */
bool batch_run(const struct batch *batch, struct batch_outcome *outcome);
