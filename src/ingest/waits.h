/* Pairs each context switch with the time when its thread ran again. */
#pragma once

#include "ingest/held_sample.h"
#include "ingest/plan.h"

struct wait {
	struct held_sample sample; /* with an empty record if the thread is running */
	const char *reason;        /* null if the sample does not say */
	u64 since;
	bool is_wanted;
};

struct waits {
	struct numbering tids;
	VEC(struct wait) waits;
	u64 ended;
	u64 unpaired; /* whose thread ran again unseen */
};

/* Null if the thread is not waiting. */
struct wait *waits_find(struct waits *waits, u32 tid);
/* Forgets any wait of that thread that was never seen to end. */
struct wait *waits_begin(struct waits *waits, u32 tid);
/* Those that were wanted, and had not ended when the recording did. */
u64 waits_count_open(const struct waits *waits);
void waits_release(struct waits *waits);

/* The last frame for a task state's letter; null for a thread that is ending. */
const char *wait_reason(char state);
