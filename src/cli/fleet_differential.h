/* The graph of one finding of a fleet, for its page. */
#pragma once

#include "cli/session.h"
#include "graph/fleet_page.h"

struct fleet_differentials {
	struct session *session;
	const struct fleet *fleet;
};

/* Borrows its argument. */
struct differential_source differential_source_of(struct fleet_differentials *differentials);
/* What diff must be told, as a percentage, so as not to pass over the finding; else 0. */
double min_change_to_show(const struct fleet_finding *finding);
