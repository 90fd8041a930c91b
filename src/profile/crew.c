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
	size_t first_moment;
	unsigned worker;
	module_vec discovered;
};

/* Loads a module's symbols while the reading goes on. */
struct preload {
	struct task task;
	struct crew *crew;
	const struct module *module, *kernel_image;
};

struct crew {
	const struct capture *capture;
	struct resolver *resolver;
	struct reader *reader;
	struct pool *pool;
	const struct profile_options *options;
	struct tallies tallies;
	struct batch *batches; /* a ring */
	size_t batch_count, current;
	VEC(struct preload *) preloads; /* by the module's index */
};

static void run_batch(struct task *task, unsigned worker)
{
	struct batch *batch = (struct batch *)task;
	struct crew *crew = batch->crew;
	struct tally **tally = &crew->tallies.all.items[worker];

	if (!*tally)
		*tally = tally_create(crew->capture, crew->resolver, crew->options->like_perf);
	batch->worker = worker;
	tally_count(*tally, batch->jobs.items, batch->jobs.count, batch->kernel_image,
	            &batch->discovered);
}

static void run_preload(struct task *task, unsigned worker)
{
	struct preload *preload = (struct preload *)task;
	struct crew *crew = preload->crew;
	const struct candidate *files =
		resolver_bind(crew->resolver, preload->module, preload->kernel_image)->chosen;

	(void)worker;
	if (files && crew->options->detail != BY_MODULE)
		candidate_elf_symbols(files, NULL);
}

struct crew *crew_create(const struct capture *capture, struct resolver *resolver,
                         struct reader *reader, struct pool *pool,
                         const struct profile_options *options)
{
	struct crew *crew = NEW(struct crew);
	size_t workers = pool_size(pool);

	*crew = (struct crew){capture,
	                      resolver,
	                      reader,
	                      pool,
	                      options,
	                      .batch_count = workers == 1 ? 1
	                                                  : MIN(BATCHES_PER_WORKER * workers,
	                                                        MAX(MOST_BATCHES, 2 * workers))};
	vec_extend_to(&crew->tallies.all, workers);
	crew->batches = NEW_ARRAY(struct batch, crew->batch_count);
	for (size_t i = 0; i < crew->batch_count; i++)
		crew->batches[i] = (struct batch){.task.run = run_batch, .crew = crew};
	return crew;
}

static void start_preload(struct crew *crew, const struct module *module,
                          const struct module *kernel_image)
{
	vec_extend_to(&crew->preloads, (size_t)module->index + 1);
	struct preload **preload = &crew->preloads.items[module->index];

	if (*preload)
		return;
	*preload = NEW(struct preload);
	**preload = (struct preload){{.run = run_preload}, crew, module, kernel_image};
	pool_submit(crew->pool, &(*preload)->task);
}

static void collect(struct crew *crew, struct batch *batch)
{
	struct tallies *tallies = &crew->tallies;

	pool_wait(crew->pool, &batch->task);
	for (size_t i = 0; crew->options->keep_moments && i < batch->jobs.count; i++) {
		tallies->moments.items[batch->first_moment + i].node = batch->jobs.items[i].node;
		vec_push(&tallies->workers, (u16)batch->worker);
	}
	vec_each(module, &batch->discovered)
		start_preload(crew, *module, batch->kernel_image);
	vec_each(space, &batch->spaces)
		space_drop(*space);
	memset(batch->recently_held, 0, sizeof(batch->recently_held));
	arena_release(&batch->copies);
	reader_reclaim(crew->reader, batch->records_delivered);
	batch->jobs.count = batch->spaces.count = batch->discovered.count = batch->bytes = 0;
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

void crew_add(struct crew *crew, const struct sample_job *job, const struct sample *identity,
              const struct module *kernel_image)
{
	struct batch *batch = &crew->batches[crew->current];

	hold(batch, job->user);
	hold(batch, job->kernel);
	if (!batch->jobs.count)
		batch->first_moment = crew->tallies.moments.count;
	if (crew->options->keep_moments)
		vec_push(&crew->tallies.moments,
		         (struct moment){identity->time, job->weight, ROOT, identity->tid});
	vec_push(&batch->jobs, *job);
	batch->kernel_image = kernel_image;
	batch->bytes += record_at(job->record, crew->capture->swap).body.size;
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
	vec_each(preload, &crew->preloads) {
		if (*preload)
			pool_wait(crew->pool, &(*preload)->task);
		free(*preload);
	}
	for (size_t i = 0; i < crew->batch_count; i++) {
		vec_free(&crew->batches[i].jobs);
		vec_free(&crew->batches[i].spaces);
		vec_free(&crew->batches[i].discovered);
	}
	*tallies = crew->tallies;
	vec_free(&crew->preloads);
	free(crew->batches);
	free(crew);
}

void tallies_release(struct tallies *tallies)
{
	vec_each(tally, &tallies->all)
		tally_destroy(*tally);
	vec_free(&tallies->all);
	vec_free(&tallies->moments);
	vec_free(&tallies->workers);
}
