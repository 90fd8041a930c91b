/* What was found in a fleet, as one HTML file of bounded size. */
#pragma once

#include "analysis/fleet.h"
#include "base/writer.h"

/* A fleet keeps no stacks, so the graph of a finding is made by reading its captures again. */
struct differential_source {
	/* Adds an inline graph to `svg`, or else says in `note` why there is none. */
	void (*draw)(void *context, const struct fleet_finding *finding, struct text *svg,
	             struct text *note);
	void *context;
};

void write_fleet_page(const struct fleet *fleet, struct differential_source differentials,
                      struct writer *writer);
