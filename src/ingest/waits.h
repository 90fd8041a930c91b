/* Pairs each context switch with the time when its thread ran again. */
#pragma once

#include "ingest/wakeups.h"

struct wait {
	/* It has no record while the thread runs, and no context if it is unwanted. */
	struct held_sample sample;
	enum wait_reason reason;
	u64 since;
	struct wakeup wakeup;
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

/* By the letter of a task's state. NOT_WAITING for a thread that is ending. */
enum wait_reason wait_reason_of_state(char state);
