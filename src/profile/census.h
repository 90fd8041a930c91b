/* The distinct locations of all workers, by module, and what they say about the modules' files. */
#pragma once

#include "profile/crew.h"
#include "symbols/evidence.h"

/* One module's locations are order[first] up to order[first + count], by offset. */
struct visited_module {
	struct binding *binding;
	u32 first, count;
};

struct census {
	struct location_table table;
	VEC(u32 *) ids; /* for each worker, from its ids to those of `table` */
	id_vec order;
	struct sighting *sightings;         /* parallel to `order` */
	VEC(struct visited_module) modules; /* by the module's index */
};

void census_take(struct census *census, const struct tallies *tallies,
                 const struct module_table *modules, struct resolver *resolver,
                 const struct module *kernel_image);
/* Passes verdict on every module. True if a file that the reading relied on has fallen. */
bool census_judge(struct census *census, struct pool *pool, bool unwound);
void census_release(struct census *census);
