#include "profile/crew.h"

#define BATCH_JOBS 2048
#define BATCH_BYTES (512 * KIB)
/* Enough to keep the workers busy while the reader scans a round. */
#define BATCHES_PER_WORKER 12
#define MOST_BATCHES 128
#define RECENTLY_HELD 128

struct batch {
	struct task task;
	struct crew *crew;
	VEC(struct sample_job) jobs;
	VEC(struct space *) spaces; /* held for the jobs */
	const struct space *recently_held[RECENTLY_HELD];
	struct arena copies;
	size_t bytes;
	const struct module *kernel_image;
	u64 records_delivered; /* when it was handed over */
	unsigned worker;
	moment_vec moments;
};

struct crew {
	const struct capture *capture;
	struct reader *reader;
	struct pool *pool;
	const struct profile_options *options;
	struct tallies tallies;
	struct batch *batches; /* a ring */
	size_t batch_count, current;
	struct preloader preloader;
};

static void run_batch(struct task *task, unsigned worker)
{
	struct batch *batch = (struct batch *)task;
	struct crew *crew = batch->crew;
	struct tally **tally = &crew->tallies.all.items[worker];

	if (!*tally)
		*tally = tally_create(crew->capture, &crew->preloader, crew->options);
	batch->worker = worker;
	tally_count(*tally, batch->jobs.items, batch->jobs.count, batch->kernel_image,
	            &batch->moments);
}

struct crew *crew_create(const struct capture *capture, struct resolver *resolver,
                         struct reader *reader, const struct workshop *workshop,
                         const struct profile_options *options)
{
	struct crew *crew = NEW(struct crew);
	size_t workers = pool_size(workshop->pool);

	*crew = (struct crew){capture,
	                      reader,
	                      workshop->pool,
	                      options,
	                      .preloader = preloader_for(resolver, options, workshop),
	                      .batch_count = workers == 1 ? 1
	                                                  : MIN(BATCHES_PER_WORKER * workers,
	                                                        MAX(MOST_BATCHES, 2 * workers))};
	vec_extend_to(&crew->tallies.all, workers);
	crew->batches = NEW_ARRAY(struct batch, crew->batch_count);
	for (size_t i = 0; i < crew->batch_count; i++)
		crew->batches[i] = (struct batch){.task.run = run_batch, .crew = crew};
	return crew;
}

static void collect(struct crew *crew, struct batch *batch)
{
	struct tallies *tallies = &crew->tallies;

	pool_wait(crew->pool, &batch->task);
	if (batch->moments.count) {
		vec_append(&tallies->moments, &batch->moments);
		vec_push(&tallies->shifts,
		         (struct shift){batch->worker, (u32)batch->moments.count});
	}
	vec_each(space, &batch->spaces)
		space_drop(*space);
	memset(batch->recently_held, 0, sizeof(batch->recently_held));
	arena_release(&batch->copies);
	reader_reclaim(crew->reader, batch->records_delivered);
	batch->jobs.count = batch->spaces.count = batch->moments.count = batch->bytes = 0;
}

void crew_flush(struct crew *crew)
{
	struct batch *batch = &crew->batches[crew->current];

	/* Less one: the last record may yet give more jobs. */
	batch->records_delivered = MAX(reader_delivered(crew->reader), 1) - 1;
	if (batch->jobs.count)
		pool_submit(crew->pool, &batch->task);
	crew->current = (crew->current + 1) % crew->batch_count;
	collect(crew, &crew->batches[crew->current]);
}

/* Each hold takes the space's cache line from the workers, so few are made twice. */
static void hold(struct batch *batch, const struct space *space)
{
	const struct space **held =
		&batch->recently_held[hash_pair((uintptr_t)space, 0) % RECENTLY_HELD];

	if (space && space != *held) {
		vec_push(&batch->spaces, space_hold((struct space *)space));
		*held = space;
	}
}

void crew_add(struct crew *crew, const struct sample_job *job, const struct module *kernel_image)
{
	struct batch *batch = &crew->batches[crew->current];

	hold(batch, job->user);
	hold(batch, job->kernel);
	vec_push(&batch->jobs, *job);
	batch->kernel_image = kernel_image;
	batch->bytes += job->bytes;
	if (batch->jobs.count == BATCH_JOBS || batch->bytes >= BATCH_BYTES)
		crew_flush(crew);
}

const u8 *crew_keep(struct crew *crew, struct bytes record)
{
	return (const u8 *)arena_string(&crew->batches[crew->current].copies, record);
}

void crew_finish(struct crew *crew, struct tallies *tallies)
{
	for (size_t i = 0; i < crew->batch_count; i++)
		crew_flush(crew);
	preloader_finish(&crew->preloader);
	for (size_t i = 0; i < crew->batch_count; i++) {
		vec_free(&crew->batches[i].jobs);
		vec_free(&crew->batches[i].spaces);
		vec_free(&crew->batches[i].moments);
	}
	vec_each(tally, &crew->tallies.all)
		if (*tally)
			tally_finish(*tally);
	*tallies = crew->tallies;
	free(crew->batches);
	free(crew);
}

void tallies_release(struct tallies *tallies)
{
	vec_each(tally, &tallies->all)
		tally_destroy(*tally);
	vec_free(&tallies->all);
	vec_free(&tallies->moments);
	vec_free(&tallies->shifts);
}
