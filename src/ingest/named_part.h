/* The locations, lines and functions of a run of one module's addresses, made on any thread. */
#pragma once

#include "ingest/location_index.h"

/* What a module's debug information says of its addresses, which one thread collects. */
struct module_sources {
	source_frame_vec frames;
	id_vec starts; /* of the frames of each address; there is one more for the end */
};

struct part_line {
	struct line line; /* with no file, and a function of the part */
	const char *file;
};

struct named_part {
	const struct location_index *index;
	const struct ingest_options *options;
	const struct visited_module *module;
	const struct module_sources *sources; /* null if the module's are not needed */
	u32 first, count;                     /* among the module's addresses */

	struct symbolizer names, full_names; /* the second only if both styles are wanted */
	struct numbering functions;          /* by their pair of ids in those two */
	u64_vec name_fingerprints;           /* of the same functions */
	VEC(struct part_line) lines;
	VEC(struct location) locations; /* with no mapping, and lines of the part */
	struct numbering distinct;  /* fingerprints of the locations, if the index merges them */
	id_vec location_of_address; /* NO_ID for one that is in no stack */
};

/* Has the pool do most of the work of module_sources_find(), where that is much. Not for a task. */
void module_sources_prepare(const struct location_index *index, const struct visited_module *module,
                            const struct ingest_options *options, struct pool *pool);
void module_sources_find(struct module_sources *sources, const struct location_index *index,
                         const struct visited_module *module, const struct ingest_options *options);
void module_sources_release(struct module_sources *sources);

/* Sets the second half of the part from the first. */
void named_part_fill(struct named_part *part);
void named_part_release(struct named_part *part);

/* It has no mapping and no lines. `binding` is null for an address in no module. */
struct location describe_address(const struct code_address *address, const struct binding *binding,
                                 bool finds_function);
