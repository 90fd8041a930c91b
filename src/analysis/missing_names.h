/* The modules whose code has no names. */
#pragma once

#include "view/view.h"

#define EVERY_INJECTED_FILE "jitted-*.so"

/* One module, or a family that one fix serves, such as the perf maps of all processes. */
struct missing_names {
	const struct source_mapping *module; /* the family's first */
	const char *family;                  /* such as "perf-*.map"; null for one module */
	size_t files;
	double as_leaf;   /* the share of the weight whose nameless leaf is in it */
	double as_caller; /* the share of samples that only pass through it */
};

struct missing_list {
	VEC(struct missing_names) items; /* worst first */
	const struct source *source;     /* the first, whose name the advice may need */
};

/* perf inject --jit writes one such file for each generated function. */
bool is_injected_file(const struct source_mapping *module);

struct missing_list missing_list_of(const struct view_source *sources, size_t count);
void missing_list_release(struct missing_list *list);
/* Such as "libc.so.6", or with `as_path` its path; for a family, "perf-*.map (35 files)". */
void add_missing_name(const struct missing_names *missing, bool as_path, struct text *text);
/* Such as "leaf of 12.0%, caller in 80.0%". */
void add_missing_part(const struct missing_names *missing, struct text *text);
