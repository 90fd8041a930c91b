/*
 * Worker threads. The thread that owns the pool is worker 0 and runs tasks whenever it would
 * otherwise wait, so a pool of one worker starts no thread.
 */
#pragma once

#include "base/types.h"

struct pool;

/* Embed it in the task's data. It must stay in place until pool_wait() has returned for it. */
struct task {
	void (*run)(struct task *task, unsigned worker);
	struct task *next, *successor;
	bool pending, is_queued, is_long;
};

unsigned usable_cores(void);

struct pool *pool_create(unsigned workers);
void pool_destroy(struct pool *pool);
unsigned pool_size(const struct pool *pool);

void pool_submit(struct pool *pool, struct task *task);
/* Runs before ordinary tasks, and not on the owner, which must stay free to submit more. */
void pool_submit_long(struct pool *pool, struct task *task);
/* A long task that starts once `before` is done. That may be null, and has no other successor. */
void pool_submit_after(struct pool *pool, struct task *task, struct task *before);
/* Only for the owner. Returns at once for a task that is done or was never submitted. */
void pool_wait(struct pool *pool, struct task *task);
/* The same for any thread and a long task, which must not use its worker number. Runs no other. */
void pool_join(struct pool *pool, struct task *task);
/* Calls run(context, i) for each i below count, in rising order of start, and waits for all. */
void pool_for_each(struct pool *pool, size_t count, void (*run)(void *context, size_t i),
                   void *context);
