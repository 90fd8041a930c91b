#include "ingest/job_queue.h"

#define BATCH_JOBS 2048
/* Enough to keep the workers busy while the reader runs a task. It stays resident meanwhile. */
#define IN_FLIGHT_PER_WORKER (3 * MIB)
#define MOST_IN_FLIGHT (12 * MIB)
#define FEWEST_BATCHES 12
#define BATCHES_PER_WORKER 3
#define RECENTLY_HELD 128

struct job_batch {
	struct task task;
	struct job_queue *queue;
	VEC(struct sample_job) jobs;
	VEC(struct space *) spaces; /* held for the jobs */
	const struct space *recently_held[RECENTLY_HELD];
	struct arena copies;
	size_t bytes;
	const struct module *kernel_image;
	u64 records_delivered; /* when it was handed over */
	profile_sample_vec samples;
	size_t frames_learnt;
};

struct job_queue {
	const struct capture *capture;
	struct reader *reader;
	struct pool *pool;
	const struct ingest_options *options;
	const struct profile *profile;
	struct counted_stacks counted;
	struct job_batch *batches; /* a ring */
	size_t batch_count, batch_bytes, current;
	u64 frames_learnt;
	pthread_mutex_t lock; /* for the next two */
	bool *is_busy;        /* by counter */
	u32 *last_counters;   /* by thread */
	struct preloader preloader;
};

/*
 * Each counter learns the stacks for itself, so there are only as many as ever ran at once. A
 * thread prefers the one that is in its CPU's cache.
 */
static u32 take_counter(struct job_queue *queue, unsigned thread)
{
	u32 *number = &queue->last_counters[thread];

	pthread_mutex_lock(&queue->lock);
	if (queue->is_busy[*number])
		for (*number = 0; queue->is_busy[*number];)
			++*number;
	queue->is_busy[*number] = true;
	pthread_mutex_unlock(&queue->lock);
	return *number;
}

static void give_back_counter(struct job_queue *queue, u32 number)
{
	pthread_mutex_lock(&queue->lock);
	queue->is_busy[number] = false;
	pthread_mutex_unlock(&queue->lock);
}

static void run_batch(struct task *task, unsigned thread)
{
	struct job_batch *batch = (struct job_batch *)task;
	struct job_queue *queue = batch->queue;
	u32 number = take_counter(queue, thread);
	struct stack_counter **counter = &queue->counted.counters.items[number];

	if (!*counter)
		*counter = stack_counter_create(queue->capture, &queue->preloader, queue->options,
		                                queue->profile);
	size_t frames_known = (*counter)->known.rows.count;

	stack_counter_count(*counter, batch->jobs.items, batch->jobs.count, batch->kernel_image,
	                    &batch->samples);
	batch->frames_learnt = (*counter)->known.rows.count - frames_known;
	give_back_counter(queue, number);
	vec_each(sample, &batch->samples)
		sample->worker = number;
}

struct job_queue *job_queue_create(const struct capture *capture, struct resolver *resolver,
                                   struct reader *reader, const struct resources *resources,
                                   const struct ingest_options *options,
                                   const struct profile *profile)
{
	struct job_queue *queue = NEW(struct job_queue);
	size_t workers = pool_size(resources->pool);
	size_t batches = MAX(FEWEST_BATCHES, BATCHES_PER_WORKER * workers);
	size_t in_flight = MIN(IN_FLIGHT_PER_WORKER * MAX(workers, 2), MOST_IN_FLIGHT);

	*queue = (struct job_queue){.capture = capture,
	                            .reader = reader,
	                            .pool = resources->pool,
	                            .options = options,
	                            .profile = profile,
	                            .batch_count = workers > 1 ? batches : 1,
	                            .batch_bytes = in_flight / batches,
	                            .lock = PTHREAD_MUTEX_INITIALIZER,
	                            .is_busy = NEW_ARRAY(bool, workers),
	                            .last_counters = NEW_ARRAY(u32, workers),
	                            .preloader = preloader_for(resolver, options, resources)};
	vec_extend_to(&queue->counted.counters, workers);
	queue->counted.samples.spool_limit = profile->samples.spool_limit;
	queue->batches = NEW_ARRAY(struct job_batch, queue->batch_count);
	for (size_t i = 0; i < queue->batch_count; i++)
		queue->batches[i] = (struct job_batch){.task.run = run_batch, .queue = queue};
	return queue;
}

static void collect(struct job_queue *queue, struct job_batch *batch)
{
	struct counted_stacks *counted = &queue->counted;

	pool_wait(queue->pool, &batch->task);
	if (batch->samples.count)
		sample_list_add(&counted->samples, batch->samples.items, batch->samples.count);
	queue->frames_learnt += batch->frames_learnt;
	batch->frames_learnt = 0;
	vec_each(space, &batch->spaces)
		space_drop(*space);
	memset(batch->recently_held, 0, sizeof(batch->recently_held));
	arena_release(&batch->copies);
	reader_reclaim(queue->reader, batch->records_delivered);
	batch->jobs.count = batch->spaces.count = batch->samples.count = batch->bytes = 0;
}

void job_queue_flush(struct job_queue *queue)
{
	struct job_batch *batch = &queue->batches[queue->current];

	/* Less one: the last record may yet give more jobs. */
	batch->records_delivered = MAX(reader_delivered(queue->reader), 1) - 1;
	if (batch->jobs.count)
		pool_submit(queue->pool, &batch->task);
	queue->current = (queue->current + 1) % queue->batch_count;
	collect(queue, &queue->batches[queue->current]);
}

/* Each reference takes the space's cache line from the workers, so repeats are avoided. */
static void hold(struct job_batch *batch, const struct space *space)
{
	const struct space **held =
		&batch->recently_held[hash_pair((uintptr_t)space, 0) % RECENTLY_HELD];

	if (space && space != *held) {
		vec_push(&batch->spaces, space_hold((struct space *)space));
		*held = space;
	}
}

void job_queue_add(struct job_queue *queue, const struct sample_job *job,
                   const struct module *kernel_image)
{
	struct job_batch *batch = &queue->batches[queue->current];

	hold(batch, job->user);
	hold(batch, job->kernel);
	vec_push(&batch->jobs, *job);
	batch->kernel_image = kernel_image;
	batch->bytes += job->bytes;
	/* A waker must reach the same worker as its wait, which comes next. */
	if ((batch->jobs.count >= BATCH_JOBS || batch->bytes >= queue->batch_bytes) &&
	    job->waker == NO_WAKER)
		job_queue_flush(queue);
}

const u8 *job_queue_keep(struct job_queue *queue, struct bytes record)
{
	return (const u8 *)arena_string(&queue->batches[queue->current].copies, record);
}

const struct counted_stacks *job_queue_drain(struct job_queue *queue)
{
	for (size_t i = 0; i < queue->batch_count; i++)
		job_queue_flush(queue);
	return &queue->counted;
}

u64 job_queue_frames_learnt(const struct job_queue *queue)
{
	return queue->frames_learnt;
}

void job_queue_finish(struct job_queue *queue, struct counted_stacks *counted)
{
	job_queue_drain(queue);
	preloader_finish(&queue->preloader);
	for (size_t i = 0; i < queue->batch_count; i++) {
		vec_free(&queue->batches[i].jobs);
		vec_free(&queue->batches[i].spaces);
		vec_free(&queue->batches[i].samples);
	}
	vec_each(counter, &queue->counted.counters)
		if (*counter)
			stack_counter_finish(*counter);
	*counted = queue->counted;
	free(queue->batches);
	free(queue->is_busy);
	free(queue->last_counters);
	free(queue);
}

void counted_stacks_release(struct counted_stacks *counted)
{
	vec_each(counter, &counted->counters)
		stack_counter_destroy(*counter);
	vec_free(&counted->counters);
	sample_list_release(&counted->samples);
}
