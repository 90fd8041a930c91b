/* Takes a fleet's captures one at a time and in any order, and then finds what they say. */
#pragma once

#include "analysis/fleet.h"
#include "analysis/fleet_table.h"
#include "analysis/uneven_names.h"

struct fleet_builder {
	struct fleet *fleet;
	struct fleet_table table;
	struct interner steps, hosts, events; /* in order of arrival; event 0 is the unnamed one */
	struct interner columns;              /* each a struct column_key */
	struct module_counts modules;         /* for the caller to fill */
};

/* Where a view belongs. The strings are copied. */
struct capture_label {
	const char *path, *origin, *flaws; /* as in struct fleet_capture */
	const char *step, *host;           /* the step is empty if it is not known */
	size_t number;                     /* of the input, among all */
};

/* Initialises the fleet, which needs fleet_release(). */
void fleet_builder_start(struct fleet_builder *builder, struct fleet *fleet);
void fleet_builder_release(struct fleet_builder *builder);
/* The view must have weight. Nothing is borrowed from it. */
void fleet_builder_add(struct fleet_builder *builder, const struct capture_label *label,
                       const struct view *view);
void fleet_leave_out(struct fleet *fleet, const char *path, const char *reason);
/* Leaves out what cannot be compared with the rest, and orders that. False if nothing is left. */
bool fleet_builder_finish(struct fleet_builder *builder);
