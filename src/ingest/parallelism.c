#include "ingest/parallelism.h"

#include "perfdata/sideband.h"

enum activity { THREAD_UNSEEN, THREAD_RUNNING, THREAD_WAITING, THREAD_EXITED };

struct thread_state {
	enum activity activity;
	u32 process; /* its number, if the thread is running */
};

static struct thread_state *state_of(struct parallelism *parallelism, u32 tid)
{
	u32 number = numbering_add(&parallelism->tids, tid);

	vec_extend_to(&parallelism->threads, (size_t)number + 1);
	return &parallelism->threads.items[number];
}

static u32 process_number(struct parallelism *parallelism, u32 pid)
{
	u32 number = numbering_add(&parallelism->pids, pid);

	vec_extend_to(&parallelism->running, (size_t)number + 1);
	return number;
}

static void start_running(struct parallelism *parallelism, struct thread_state *thread, u32 pid)
{
	*thread = (struct thread_state){THREAD_RUNNING, process_number(parallelism, pid)};
	parallelism->running.items[thread->process]++;
	parallelism->all_running++;
}

static void stop_running(struct parallelism *parallelism, struct thread_state *thread,
                         enum activity next)
{
	if (thread->activity == THREAD_RUNNING) {
		parallelism->running.items[thread->process]--;
		parallelism->all_running--;
	}
	thread->activity = next;
}

/* Every CPU's idle task has the id 0, and a task that was reaped has none. */
static bool is_thread(u32 tid)
{
	return tid && tid != NO_ID;
}

static void apply_switch(struct parallelism *parallelism, const struct record *record)
{
	bool swap = parallelism->capture->swap;
	u32 tid = parse_trailer_tid(record, swap);

	parallelism->is_system_wide |= record->type == RECORD_SWITCH_CPU_WIDE;
	if (!is_thread(tid))
		return;
	struct thread_state *thread = state_of(parallelism, tid);

	/* A thread can run again after its exit, but its last switch may not name it. */
	if (thread->activity == THREAD_EXITED)
		return;
	if (record->misc & MISC_SWITCH_OUT)
		stop_running(parallelism, thread, THREAD_WAITING);
	else if (thread->activity != THREAD_RUNNING)
		start_running(parallelism, thread, load_u32(record_trailer(record).data, swap));
}

/* A thread that calls exec takes over the id of its process, whose owner has just exited. */
static void apply_exec(struct parallelism *parallelism, const struct comm_record *comm)
{
	struct thread_state *thread = state_of(parallelism, comm->tid);

	if (thread->activity == THREAD_EXITED) {
		u32 process = process_number(parallelism, comm->pid);

		vec_each(other, &parallelism->threads)
			if (other->activity == THREAD_RUNNING && other->process == process)
				stop_running(parallelism, other, THREAD_EXITED);
	}
	if (thread->activity != THREAD_RUNNING)
		start_running(parallelism, thread, comm->pid);
}

void parallelism_apply(struct parallelism *parallelism, const struct record *record)
{
	bool swap = parallelism->capture->swap;
	struct task_record task;
	struct comm_record comm;

	if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE)
		apply_switch(parallelism, record);
	else if (record->type == RECORD_EXIT && parse_task(record, swap, &task))
		stop_running(parallelism, state_of(parallelism, task.tid), THREAD_EXITED);
	else if (record->type == RECORD_FORK && parse_task(record, swap, &task))
		stop_running(parallelism, state_of(parallelism, task.tid), THREAD_UNSEEN);
	else if (record->type == RECORD_COMM && record->misc & MISC_COMM_EXEC &&
	         parse_comm(record, swap, &comm))
		apply_exec(parallelism, &comm);
}

u32 parallelism_at_sample(struct parallelism *parallelism, u32 pid, u32 tid)
{
	if (!is_thread(tid))
		return 1;
	struct thread_state *thread = state_of(parallelism, tid);

	/* It was running when the recording began. */
	if (thread->activity == THREAD_UNSEEN)
		start_running(parallelism, thread, pid);
	u32 count = parallelism->all_running, cpus = parallelism->capture->cpus;

	if (parallelism->is_system_wide) {
		u32 process = process_number(parallelism, pid);

		count = parallelism->running.items[process];
	}
	/* The sample may lie within a switch, or the record of one may be lost. */
	count += thread->activity != THREAD_RUNNING;
	return cpus ? MIN(count, cpus) : count;
}

void parallelism_release(struct parallelism *parallelism)
{
	numbering_release(&parallelism->tids);
	numbering_release(&parallelism->pids);
	vec_free(&parallelism->threads);
	vec_free(&parallelism->running);
}
