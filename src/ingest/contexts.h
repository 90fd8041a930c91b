/* Finds the model's context for each sample, in as much detail as was asked for. */
#pragma once

#include "ingest/plan.h"
#include "machine/machine.h"
#include "perfdata/sample.h"

struct context_finder {
	struct profile *profile;
	const struct plan *plan;
	struct machine *machine;
	id_vec strings;    /* from the machine's names to the profile's strings, plus one */
	id_vec with_waits; /* by context and reason: the answers of context_with_wait(), plus one */
	u64_vec values;
	u32 parallelism; /* that contexts get */
};

void context_finder_release(struct context_finder *finder);

/*
 * `event` is the record's own, or a member of the group that it leads. NO_ID if the query leaves
 * the sample out. Replaces the weight if the query weighs by a field.
 */
u32 find_context(struct context_finder *finder, const struct record *record,
                 const struct sample *sample, const struct event *event, u64 *weight);
/* One that has only the sample's event and thread, whatever the query leaves out. */
u32 context_of_thread(struct context_finder *finder, struct thread *thread,
                      const struct sample *sample, const struct event *event);
u32 context_with_wait(struct context_finder *finder, u32 context, enum wait_reason reason);
