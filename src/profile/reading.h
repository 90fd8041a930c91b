/* The first phase: one pass over a capture's records, which counts stacks by address. */
#pragma once

#include "profile/crew.h"
#include "profile/groups.h"

/* A sample whose user frames have not come yet. */
struct waiting_sample {
	struct sample_job job;
	struct text record;
	u64 cookie;
};

typedef VEC(struct waiting_sample) waiting_vec;

struct reading {
	const struct capture *capture;
	const struct profile_options *options;
	const bool *chosen; /* by event */
	struct machine machine;
	struct groups groups;
	struct tallies tallies;

	struct amount *event_totals;
	u64 first_time, last_time;
	u64 lost_records, lost_samples, throttles, guest_samples;
	struct numbering process_keys; /* a pid and its name */
	VEC(struct amount) process_totals;
	struct notes damage, remarks;

	struct crew *crew;
	struct numbering counter_keys;
	u64_vec counter_values;
	struct numbering waiting_tids;
	VEC(waiting_vec) waiting;
};

void reading_run(struct reading *reading, struct module_table *modules, struct resolver *resolver,
                 const bool *chosen, const struct profile_options *options,
                 const struct workshop *workshop);
void reading_release(struct reading *reading);
