/* The distinct locations of all workers, by module, and what they say about the modules' files. */
#pragma once

#include "ingest/job_queue.h"
#include "symbols/evidence.h"

/* One module's locations are order[first] up to order[first + count], by offset. */
struct visited_module {
	struct binding *binding;
	u32 first, count;
};

struct location_index {
	struct address_table table;
	VEC(u32 *) ids; /* for each worker, from its ids to those of `table` */
	id_vec order;
	struct sampled_offset *offsets;     /* parallel to `order` */
	VEC(struct visited_module) modules; /* by the module's index */
	bool merges; /* addresses with the same frames may share a location */
};

void location_index_build(struct location_index *index, const struct counted_stacks *counted,
                          const struct module_table *modules, struct resolver *resolver,
                          const struct module *kernel_image);
/* The second half of that, for an index that has only its table. */
void location_index_bind(struct location_index *index, const struct module_table *modules,
                         struct resolver *resolver, const struct module *kernel_image);
/* Checks the files of every module. True if one that the reading relied on was refuted. */
bool location_index_check_files(struct location_index *index, struct pool *pool, bool unwound);
void location_index_release(struct location_index *index);
