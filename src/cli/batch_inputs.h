/* The inputs of a batch: which they are, where their results go, and whether those are up to date.
 */
#pragma once

#include "cli/session.h"

struct batch_input {
	const char *path;
	const char *stem; /* of its outputs, under the output directory */
};

struct batch_inputs {
	struct interner paths, stems;
	VEC(struct batch_input) items; /* of this shard, by path */
	u64 run_stamp;                 /* of the options, the symbols and the program */
	char *last_folder;
	u64 last_folder_stamp;
};

/* Needs batch_inputs_release() even if it fails. */
bool batch_inputs_find(struct batch_inputs *inputs, struct session *session);
void batch_inputs_release(struct batch_inputs *inputs);

/* Changes if anything changes that the input's results depend on. To be freed. */
char *batch_input_stamp(struct batch_inputs *inputs, const char *path);
