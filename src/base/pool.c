#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/lines.h"

/* The demanglers recurse, and keep their tables on the stack. */
#define THREAD_STACK (16 * MIB)

struct worker {
	struct pool *pool;
	pthread_t thread;
	unsigned number;
};

struct task_list {
	struct task *first, *last;
};

struct pool {
	pthread_mutex_t lock;
	pthread_cond_t task_added, task_done;
	struct task_list tasks, long_tasks;
	bool closing;
	unsigned size;
	struct worker workers[];
};

/* A container's CPU quota, in whole cores rounded up; 0 if there is none. */
static unsigned quota_cores(void)
{
	FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
	char line[64] = "";
	u64 quota, period;

	if (!file)
		return 0;
	struct bytes rest = bytes_of(fgets(line, sizeof(line), file) ? line : "");

	fclose(file);
	if (!take_decimal(&rest, &quota))
		return 0;
	rest = trim_left(rest);
	return take_decimal(&rest, &period) && period ? (unsigned)((quota - 1) / period + 1) : 0;
}

unsigned usable_cores(void)
{
	cpu_set_t set;
	unsigned cores = sched_getaffinity(0, sizeof(set), &set) ? 1 : (unsigned)CPU_COUNT(&set);
	unsigned quota = quota_cores();

	return quota ? MIN(quota, cores) : cores;
}

/* This and the next three are called with the lock held. */
static void enqueue(struct pool *pool, struct task_list *queue, struct task *task)
{
	task->next = NULL;
	task->pending = task->is_queued = true;
	task->is_long = queue == &pool->long_tasks;
	if (queue->first)
		queue->last->next = task;
	else
		queue->first = task;
	queue->last = task;
	pthread_cond_signal(&pool->task_added);
}

static void dequeue(struct task_list *queue, struct task *task)
{
	struct task **link = &queue->first, *before = NULL;

	for (; *link != task; link = &before->next)
		before = *link;
	*link = task->next;
	if (queue->last == task)
		queue->last = before;
	task->is_queued = false;
}

static void run_task(struct pool *pool, struct task *task, unsigned worker)
{
	dequeue(task->is_long ? &pool->long_tasks : &pool->tasks, task);
	pthread_mutex_unlock(&pool->lock);
	task->run(task, worker);
	pthread_mutex_lock(&pool->lock);
	if (task->successor)
		enqueue(pool, &pool->long_tasks, task->successor);
	task->successor = NULL;
	task->pending = false;
	pthread_cond_broadcast(&pool->task_done);
}

/* False if nothing is queued that this worker may take. */
static bool run_next_task(struct pool *pool, unsigned worker, bool takes_long)
{
	struct task *task =
		takes_long && pool->long_tasks.first ? pool->long_tasks.first : pool->tasks.first;

	if (task)
		run_task(pool, task, worker);
	return task != NULL;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct pool *pool = worker->pool;

	alloc_tune_thread();
	pthread_mutex_lock(&pool->lock);
	while (!pool->closing)
		if (!run_next_task(pool, worker->number, true))
			pthread_cond_wait(&pool->task_added, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

struct pool *pool_create(unsigned workers)
{
	struct pool *pool = alloc_zeroed(1, sizeof(*pool) + workers * sizeof(struct worker));
	pthread_attr_t attributes;
	sigset_t interrupts, before;

	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->task_added, NULL);
	pthread_cond_init(&pool->task_done, NULL);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	/* Signals go to the owner, which can block them while it has a file to remove. */
	sigfillset(&interrupts);
	sigdelset(&interrupts, SIGBUS);
	sigdelset(&interrupts, SIGSEGV);
	pthread_sigmask(SIG_BLOCK, &interrupts, &before);
	/* Fewer threads than asked for give the same result. */
	for (pool->size = 1; pool->size < workers; pool->size++) {
		struct worker *worker = &pool->workers[pool->size];

		*worker = (struct worker){.pool = pool, .number = pool->size};
		if (pthread_create(&worker->thread, &attributes, work, worker))
			break;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return pool;
}

void pool_destroy(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->task_added);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned i = 1; i < pool->size; i++)
		pthread_join(pool->workers[i].thread, NULL);
	free(pool);
}

unsigned pool_size(const struct pool *pool)
{
	return pool->size;
}

void pool_submit(struct pool *pool, struct task *task)
{
	pthread_mutex_lock(&pool->lock);
	enqueue(pool, &pool->tasks, task);
	pthread_mutex_unlock(&pool->lock);
}

void pool_submit_long(struct pool *pool, struct task *task)
{
	pool_submit_after(pool, task, NULL);
}

void pool_submit_after(struct pool *pool, struct task *task, struct task *before)
{
	pthread_mutex_lock(&pool->lock);
	if (before && before->pending) {
		before->successor = task;
		task->pending = true;
	} else {
		enqueue(pool, &pool->long_tasks, task);
	}
	pthread_mutex_unlock(&pool->lock);
}

void pool_wait(struct pool *pool, struct task *task)
{
	pthread_mutex_lock(&pool->lock);
	while (task->pending) {
		if (task->is_queued && task->is_long)
			run_task(pool, task, 0);
		else if (!run_next_task(pool, 0, pool->size == 1))
			pthread_cond_wait(&pool->task_done, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

void pool_join(struct pool *pool, struct task *task)
{
	pthread_mutex_lock(&pool->lock);
	while (task->pending) {
		if (task->is_queued)
			run_task(pool, task, NO_ID);
		else
			pthread_cond_wait(&pool->task_done, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

struct loop {
	void (*run)(void *context, size_t i);
	void *context;
	size_t count;
	atomic_size_t next;
};

struct loop_task {
	struct task task;
	struct loop *loop;
};

static void run_loop(struct task *task, unsigned worker)
{
	struct loop *loop = ((struct loop_task *)task)->loop;

	(void)worker;
	for (size_t i; (i = atomic_fetch_add(&loop->next, 1)) < loop->count;)
		loop->run(loop->context, i);
}

void pool_for_each(struct pool *pool, size_t count, void (*run)(void *context, size_t i),
                   void *context)
{
	struct loop loop = {run, context, count, 0};
	size_t task_count = MIN(count, pool->size);
	struct loop_task *tasks = NEW_ARRAY(struct loop_task, task_count);

	for (size_t i = 0; i < task_count; i++) {
		tasks[i] = (struct loop_task){{.run = run_loop}, &loop};
		pool_submit(pool, &tasks[i].task);
	}
	for (size_t i = 0; i < task_count; i++)
		pool_wait(pool, &tasks[i].task);
	free(tasks);
}
