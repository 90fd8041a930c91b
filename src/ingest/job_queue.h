/* Hands samples to the workers in batches, and keeps alive what those batches point into. */
#pragma once

#include "ingest/stack_counter.h"
#include "perfdata/reader.h"

/* What the workers have counted. */
struct counted_stacks {
	VEC(struct stack_counter *) counters; /* null for those that were not needed */
	struct sample_list samples;
};

struct job_queue;

struct job_queue *job_queue_create(const struct capture *capture, struct resolver *resolver,
                                   struct reader *reader, const struct resources *resources,
                                   const struct ingest_options *options,
                                   const struct profile *profile);
/* Waits for the workers, hands over what they counted, and destroys the queue. */
void job_queue_finish(struct job_queue *queue, struct counted_stacks *counted);
void counted_stacks_release(struct counted_stacks *counted);

/* The job's records must be the reader's latest, or copies made by job_queue_keep(). */
void job_queue_add(struct job_queue *queue, const struct sample_job *job,
                   const struct module *kernel_image);
/* A copy that lasts for the next job. */
const u8 *job_queue_keep(struct job_queue *queue, struct bytes record);
/* Call it now and then while no samples come, so that input is still given back. */
void job_queue_flush(struct job_queue *queue);
/* Waits for the workers. What they have counted is the caller's until the next job. */
const struct counted_stacks *job_queue_drain(struct job_queue *queue);
/* How many known frames the workers have added, in the batches that have come back. */
u64 job_queue_frames_learnt(const struct job_queue *queue);
