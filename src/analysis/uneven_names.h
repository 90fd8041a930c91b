/*
 * Modules that have names in some sources and none in others, which splits equal stacks in two.
 * They are common: perf records a library's build id only if a sample hit it.
 */
#pragma once

#include "analysis/alignment.h"

/* The samples of one source that have a frame in one module. */
struct module_samples {
	const char *name;
	u64 samples, self_samples;
	bool has_names;
};

struct module_sums {
	u64 self_samples, named_samples, nameless_samples;
};

/* Over many sources. All zeros is empty. */
struct module_counts {
	struct interner names;
	VEC(struct module_sums) sums; /* by id of the name */
	u64 samples;                  /* of all the sources; the caller adds to it */
};

struct module_samples samples_in_module(const struct module_report *module);
void module_counts_add(struct module_counts *counts, struct module_samples use);
void module_counts_add_view(struct module_counts *counts, const struct view *view);
void module_counts_release(struct module_counts *counts);

/*
 * Only those that are hardly ever the leaf, so that hiding them moves next to no weight. The names
 * are in order, and belong to the counts.
 */
string_vec unevenly_named_callers(const struct module_counts *counts);
