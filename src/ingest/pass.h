/* The first phase: one pass over a capture's records, which counts stacks by address. */
#pragma once

#include "ingest/waits.h"
#include "profile/groups.h"

/* Samples of one thread whose user frames have not come yet. */
struct deferral {
	VEC(struct held_sample) samples;
	u64 cookie;
};

struct reading {
	const struct capture *capture;
	const struct profile_options *options;
	const struct plan *plan;
	struct machine machine;
	struct groups groups;
	struct tallies tallies;

	struct amount *event_totals;
	u64 first_time, last_time;
	u64 counted, lost_records, lost_samples, throttles, guest_samples;
	struct numbering process_keys; /* a pid and its name */
	VEC(struct amount) process_totals;
	struct waits waits;
	struct notes damage, remarks;
	bool saw_rewrite; /* records changed while they were read, so the counts mean nothing */

	struct job_queue *queue;
	struct numbering counter_keys;
	u64_vec counter_values;
	struct numbering deferring_tids;
	VEC(struct deferral) deferrals;
	struct text scratch;
};

/* `before` is the machine at the end of the previous file of a series, or null. */
void reading_run(struct reading *reading, struct module_table *modules, struct resolver *resolver,
                 const struct machine *before, const struct plan *plan,
                 const struct profile_options *options, const struct resources *resources);
void reading_release(struct reading *reading);
