/*
 * Counts the program's threads that are on a CPU, from the records of context switches. The program
 * is all that was recorded, or each process by itself if that was the whole machine.
 */
#pragma once

#include "perfdata/record.h"

struct parallelism {
	const struct capture *capture;
	struct numbering tids, pids;
	VEC(struct thread_state) threads; /* by their number in `tids` */
	id_vec running;                   /* by the number of a process in `pids` */
	u32 all_running;
	bool is_system_wide;
};

/* Ignores the types that start and stop no thread. */
void parallelism_apply(struct parallelism *parallelism, const struct record *record);
/* At a sample of that thread, and so at least 1. */
u32 parallelism_at_sample(struct parallelism *parallelism, u32 pid, u32 tid);
void parallelism_release(struct parallelism *parallelism);
