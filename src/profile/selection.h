/* Which samples are wanted, by who took them: --comms, --pids, --tids, --cpus, --cgroups,
 * --no-idle. */
#pragma once

#include "base/intern.h"
#include "base/pattern.h"
#include "base/sort.h"

enum trait { TRAIT_COMM, TRAIT_CGROUP, TRAIT_PID, TRAIT_TID, TRAIT_CPU, TRAIT_COUNT };

#define FIRST_NUMERIC_TRAIT TRAIT_PID

struct selection_options {
	const char *lists[TRAIT_COUNT]; /* separated by commas; null for no filter */
	bool no_idle;
};

struct trait_filter {
	VEC(struct pattern *) patterns;
	keyed_vec ranges; /* from the key to the value */
	/* Every value met, with its verdict: so that each is matched once, and can be listed. */
	struct interner names;
	struct numbering numbers;
	VEC(bool) verdicts;
};

struct selection {
	const struct selection_options *options;
	struct trait_filter filters[TRAIT_COUNT];
	bool is_active;
};

/* What is not known is NO_ID or empty. */
struct traits {
	struct bytes comm, cgroup;
	u32 pid, tid, cpu;
};

/* Needs selection_release() even if it fails. */
bool selection_compile(struct selection *selection, const struct selection_options *options,
                       struct error *error);
void selection_release(struct selection *selection);

bool selection_accepts(struct selection *selection, const struct traits *traits);
/* That nothing matched, and what was there. */
void selection_explain(const struct selection *selection, struct error *error);
