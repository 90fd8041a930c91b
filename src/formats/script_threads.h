/*
 * The threads of perf script text. In "worker 7", the number is an id only if every header of the
 * text ends its name in one, which is not known before the last.
 */
#pragma once

#include "formats/script_header.h"
#include "model/profile.h"

/* All zeros at the start. */
struct script_threads {
	bool some_lack_ids, some_are_in_doubt;
};

/* The thread's row is provisional until script_threads_settle(). */
u32 script_threads_add(struct script_threads *threads, struct profile *profile,
                       const struct script_header *header);
/* After the last sample. It may renumber the profile's threads and contexts. */
void script_threads_settle(const struct script_threads *threads, struct profile *profile);
