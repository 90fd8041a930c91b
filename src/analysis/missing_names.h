/* The modules whose code has no names, and what would supply them. */
#pragma once

#include "profile/profile.h"

/* One module, or a family that one fix serves, such as the perf maps of all processes. */
struct missing_names {
	const struct module_report *module; /* the family's first */
	const char *family;                 /* such as "perf-*.map"; null for one module */
	size_t files;
	double as_leaf;   /* the share of the weight whose nameless leaf is in it */
	double as_caller; /* the share of samples that only pass through it */
};

struct missing_list {
	VEC(struct missing_names) items; /* worst first */
	const struct source *source;     /* the first, whose name the advice may need */
};

struct missing_list missing_list_of(const struct source *sources, size_t count);
void missing_list_release(struct missing_list *list);
/* Such as "libc.so.6", or with `as_path` its path; for a family, "perf-*.map (35 files)". */
void add_missing_name(const struct missing_names *missing, bool as_path, struct text *text);
/* Such as "leaf of 12.0%, caller in 80.0%". */
void add_missing_part(const struct missing_names *missing, struct text *text);
void add_missing_fix(const struct missing_list *list, const struct missing_names *missing,
                     struct text *text);
