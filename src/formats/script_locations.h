/* Turns the frames of perf script text into a profile's functions, mappings and locations. */
#pragma once

#include "formats/script_scanner.h"
#include "model/request.h"

/* The functions that a symbol names: more than one if it is a JVM's chain of inlined methods. */
struct function_run {
	u32 first, count;
};

struct script_locations {
	struct profile *profile;
	const struct request *request;
	struct interner symbols;
	VEC(struct function_run) functions; /* by the id of their symbol */
	struct interner paths;              /* under the ids of their mappings */

	VEC(struct line) lines;
	struct text name, full_name;
};

/* Appends the location of some frames of a sample, all but the last of which were inlined. */
void script_locations_add(struct script_locations *locations, const struct script_sample *sample,
                          size_t first, size_t count);
void script_locations_release(struct script_locations *locations);
