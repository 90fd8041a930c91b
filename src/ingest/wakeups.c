#include "ingest/wakeups.h"

/* The bits of every tracepoint's common_flags. */
#define IN_HARD_INTERRUPT 0x08
#define IN_SOFT_INTERRUPT 0x10
#define IN_NMI 0x40

void wakeup_release(struct wakeup *wakeup)
{
	text_release(&wakeup->sample.record);
	space_drop(wakeup->user);
	space_drop(wakeup->kernel);
}

void task_ids_learn(struct task_ids *ids, const struct event_plan *plan,
                    const struct sample *sample)
{
	if (!plan->running_task || sample->tid == NO_ID)
		return;
	u32 in_field = (u32)field_number(&plan->tracepoint, plan->running_task, sample->raw);

	ids->differ |= in_field != sample->tid;
	if (!ids->differ)
		return;
	u32 number = numbering_add(&ids->in_fields, in_field);

	vec_extend_to(&ids->in_samples, (size_t)number + 1);
	ids->in_samples.items[number] = sample->tid;
}

void task_ids_release(struct task_ids *ids)
{
	numbering_release(&ids->in_fields);
	vec_free(&ids->in_samples);
}

u32 woken_thread(const struct task_ids *ids, const struct event_plan *plan,
                 const struct sample *sample)
{
	u32 in_field = (u32)field_number(&plan->tracepoint, plan->woken_task, sample->raw);

	if (!ids->differ)
		return in_field;
	u32 number = numbering_find(&ids->in_fields, in_field);

	return number == NO_ID ? NO_ID : ids->in_samples.items[number];
}

static enum waker_kind kind_of_waker(const struct event_plan *plan, const struct sample *sample)
{
	u64 flags = plan->flags ? field_number(&plan->tracepoint, plan->flags, sample->raw) : 0;

	if (flags & (IN_HARD_INTERRUPT | IN_NMI))
		return WAKER_INTERRUPT;
	return flags & IN_SOFT_INTERRUPT ? WAKER_SOFTIRQ : WAKER_THREAD;
}

/* A change of the count of references takes the space from the workers' caches. */
static void hold_space(struct space **held, struct space *space)
{
	if (*held == space)
		return;
	space_drop(*held);
	*held = space_hold(space);
}

void wakeup_hold(struct wakeup *wakeup, struct context_finder *contexts,
                 const struct record *record, const struct sample *sample)
{
	const struct event *event = record->event;
	struct machine *machine = contexts->machine;
	struct thread *thread = machine_thread(machine, sample->pid, sample->tid);

	hold_space(&wakeup->user, thread->process->space);
	hold_space(&wakeup->kernel, machine->kernel);
	wakeup->time = sample->time;
	struct sample_job job = {
		.event = event,
		.user = wakeup->user,
		.kernel = wakeup->kernel,
		.context = context_of_thread(contexts, thread, sample, event),
		.count = 1,
		.bytes = (u32)record_size(record),
		.counted_event = (u16)event->index,
		.waker = (u8)kind_of_waker(&contexts->plan->events.items[event->index], sample)};

	hold_sample(&wakeup->sample, &job, record);
}

void wakeup_submit(const struct wakeup *wakeup, u64 blocked, struct job_queue *queue,
                   const struct module *kernel_image)
{
	struct sample_job job = wakeup->sample.job;

	job.record = job_queue_keep(queue, text_bytes(&wakeup->sample.record));
	job.weight = blocked;
	job_queue_add(queue, &job, kernel_image);
}
