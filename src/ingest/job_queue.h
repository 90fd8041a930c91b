/* Hands samples to the workers in batches, and keeps alive what those batches point into. */
#pragma once

#include "ingest/stack_counter.h"
#include "perfdata/reader.h"
#include "profile/options.h"
#include "profile/profile.h"

/* So many moments in a row have nodes of that worker's tally. */
struct worker_span {
	u32 worker, moments;
};

/* What the workers have counted. */
struct tallies {
	VEC(struct stack_counter *) all;
	moment_vec moments;
	VEC(struct worker_span) shifts;
};

struct job_queue;

struct job_queue *job_queue_create(const struct capture *capture, struct resolver *resolver,
                                   struct reader *reader, const struct resources *resources,
                                   const struct profile_options *options);
/* Waits for the workers, hands over what they counted, and destroys the crew. */
void job_queue_finish(struct job_queue *queue, struct tallies *tallies);
void tallies_release(struct tallies *tallies);

/* The job's records must be the last that the reader returned, or copies made by crew_keep(). */
void job_queue_add(struct job_queue *queue, const struct sample_job *job,
                   const struct module *kernel_image);
/* A copy that lasts for the next job. */
const u8 *job_queue_keep(struct job_queue *queue, struct bytes record);
/* Call it now and then while no samples come, so that input is still given back. */
void job_queue_flush(struct job_queue *queue);
