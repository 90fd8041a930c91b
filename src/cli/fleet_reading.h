/* Reads a fleet's inputs in worker processes, so that one that crashes costs only itself. */
#pragma once

#include "analysis/fleet_builder.h"
#include "cli/fleet_labels.h"
#include "cli/runs.h"
#include "cli/session.h"

struct fleet_reading {
	struct session *session;
	const struct run_files *runs;
	struct fleet_labeller *labeller;
	struct fleet_builder *builder;

	struct notes warnings; /* about the options, each once however many inputs cause it */
	bool has_objection;    /* by --strict */

	unsigned threads; /* of each worker */
	VEC(bool) rule_has_matched;
};

/* The session must have no threads yet. What cannot be read is left out of the fleet. */
bool read_fleet(struct fleet_reading *reading);
void fleet_reading_release(struct fleet_reading *reading);
