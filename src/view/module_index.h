/* The mappings of all sources of a view, by the short names that its frames have. */
#pragma once

#include "view/view.h"

struct indexed_module {
	const struct source_mapping *module;
	bool is_ambiguous;
};

struct module_index {
	struct interner names;
	VEC(struct indexed_module) entries;
};

struct module_index module_index_of(const struct view *view);
void module_index_release(struct module_index *index);
/*
 * Null if no source lists it, or if several builds have that name. EVERY_PERF_MAP finds the view's
 * perf map if it has only one.
 */
const struct source_mapping *module_index_find(const struct module_index *index, const char *name);
