/* The parts of an event's name, as in cpu_core/cycles/u. */
#pragma once

#include "base/types.h"

/* The privilege levels that an event counts in. */
enum level {
	LEVEL_USER = 1 << 0,
	LEVEL_KERNEL = 1 << 1,
	LEVEL_HYPERVISOR = 1 << 2,
};

/* Without modifiers, terms or core type: cpu_core/cycles/P and cycles:u give cycles. */
struct bytes event_base_name(const char *name);
/* Whether the base names are equal, or aliases of each other. */
bool event_names_match(const char *a, const char *b);
/* Whether it has a wildcard, or is a list with commas. */
bool event_name_is_pattern(const char *name);
/* Whether any member of the list matches the name, as it is or by its wildcards. */
bool event_pattern_matches(const char *pattern, const char *name);
/* Such as cpu_core/cycles/ and cpu_atom/cycles/. */
bool event_names_split_over_cores(const char *a, const char *b);
/* The set of enum level that :u, :k and :h give; 0 if the name has none of them. */
unsigned event_name_levels(const char *name);
/* The cpu_core of cpu_core/cycles/; empty if the name has no such part. */
struct bytes event_name_pmu(const char *name);
