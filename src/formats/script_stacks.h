/* Turns the frames of perf script text into a profile's functions, mappings and locations. */
#pragma once

#include "formats/script_scanner.h"
#include "model/request.h"

/* The functions that a symbol names: more than one if it is a JVM's chain of inlined methods. */
struct function_run {
	u32 first, count;
};

struct known_frame {
	u64 address;
	struct function_run functions; /* none if the frame has no name */
	u32 mapping;
	u32 lone_location; /* where it has no source line or inlined frames; NO_ID until needed */
	bool is_readable, is_inlined;
};

struct script_stacks {
	struct profile *profile;
	const struct request *request;
	struct interner frame_texts;
	VEC(struct known_frame) frames; /* by the id of their text */
	struct interner symbols;
	VEC(struct function_run) functions; /* by the id of their symbol */
	struct interner paths;              /* under the ids of their mappings */
	struct interner location_keys;      /* under the ids of their locations */

	id_vec sample_frames;
	VEC(struct line) lines;
	struct text key, name, full_name;
	id_vec locations; /* of the last sample, outermost first */
};

/* Fills `locations`, and counts the frames that cannot be read. */
void script_stacks_locate(struct script_stacks *stacks, const struct script_sample *sample,
                          struct bad_lines *bad);
void script_stacks_release(struct script_stacks *stacks);
