/* The step and the host that a capture belongs to. */
#pragma once

#include "base/pattern.h"
#include "cli/settings.h"

struct fleet_labeller {
	struct pattern *step, *host; /* null unless they were given */
	struct pattern *date;
	bool has_guessed_host; /* from a path, since a capture records none */
};

struct capture_facts {
	const char *paths[3]; /* by which it is known, the best first; null after the last */
	const char *host;     /* empty if unknown */
	u64 wall_clock;       /* 0 if unknown */
};

/* Needs fleet_labeller_release() even if it fails. */
bool fleet_labeller_start(struct fleet_labeller *labeller, const struct settings *settings,
                          struct error *error);
void fleet_labeller_release(struct fleet_labeller *labeller);
/* The step stays empty if nothing tells it. Fails if a given pattern matches none of the paths. */
bool label_capture(struct fleet_labeller *labeller, const struct capture_facts *facts,
                   struct text *step, struct text *host, struct error *error);
