/* Runs jobs in long-lived processes, so that a crash or a hang costs one job and the rest go on. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* By one worker. Each stays mapped, and Linux allows a process 65,530 mappings. */
#define MOST_SYMBOL_FILES_KEPT 10000

struct process_jobs {
	size_t count;
	unsigned workers;
	double timeout; /* seconds for each job */
	u64 memory;     /* a worker that holds more than this after a job is replaced */
	void *context;
	/* In a worker. The answer is not empty. False asks for a new worker after it. */
	bool (*run)(void *context, size_t job, struct text *answer);
	/* In the caller. `answer` is empty if the worker was lost, and `failure` then says how. */
	void (*finish)(void *context, size_t job, struct bytes answer, const struct error *failure);
};

/* The caller must have no other threads. */
void run_in_processes(const struct process_jobs *jobs);
