/* Keeps the sample that woke a thread until that thread runs again. */
#pragma once

#include "ingest/contexts.h"
#include "ingest/held_sample.h"

struct wakeup {
	struct held_sample sample;   /* it has no record unless the thread's wait was woken */
	struct space *user, *kernel; /* the waker's at the time; held */
	u64 time;
};

void wakeup_release(struct wakeup *wakeup);

/* A tracepoint's fields count ids in the first namespace, and samples in the recorder's. */
struct task_ids {
	struct numbering in_fields;
	id_vec in_samples; /* by the number of the other id */
	bool differ;
};

/* Notes both ids of the thread in which a tracepoint's sample was taken. */
void task_ids_learn(struct task_ids *ids, const struct event_plan *plan,
                    const struct sample *sample);
void task_ids_release(struct task_ids *ids);
/* The thread that a sample of a wake-up is about, as its own samples name it; or NO_ID. */
u32 woken_thread(const struct task_ids *ids, const struct event_plan *plan,
                 const struct sample *sample);

void wakeup_hold(struct wakeup *wakeup, struct context_finder *contexts,
                 const struct record *record, const struct sample *sample);
/* The job of the wait must be added next. Of its length, `blocked` came before the wake-up. */
void wakeup_submit(const struct wakeup *wakeup, u64 blocked, struct job_queue *queue,
                   const struct module *kernel_image);
