/* One pass over a capture's records, which counts the stacks of its samples by address. */
#pragma once

#include "ingest/contexts.h"
#include "ingest/parallelism.h"
#include "ingest/span.h"
#include "ingest/waits.h"

/* Samples of one thread whose user frames have not come yet. */
struct deferral {
	VEC(struct held_sample) samples;
	u64 cookie;
};

struct pass {
	/* What it leaves, besides the profile's threads, contexts and counts. */
	struct machine machine;
	struct counted_stacks counted;
	struct span span;
	struct notes damage;
	bool saw_rewrite;
	bool must_hold_more; /* it has stopped at a late record */

	const struct capture *capture;
	const struct plan *plan;
	struct profile *profile;
	struct context_finder contexts;
	struct job_queue *queue;
	struct waits waits;
	bool joins;
	bool owes_callers; /* no job has yet told the callers in the current record */
	u64 frames_before_pruning;
	struct task_ids task_ids;
	struct parallelism parallelism;
	u64 lost_records, lost_samples;
	struct numbering guest_pids;
	struct numbering counter_keys;
	u64_vec counter_values;
	struct numbering deferring_tids;
	VEC(struct deferral) deferrals;
};

/* `before` is the machine at the end of the previous file of a series, or null. */
void pass_run(struct pass *pass, struct profile *profile, struct module_table *modules,
              struct resolver *resolver, const struct machine *before, const struct plan *plan,
              const struct ingest_options *options, const struct resources *resources);
void pass_release(struct pass *pass);
