/*
 * Nearly every search here misses the cache. So samples take each step in groups: a step starts
 * fetching what the next will need, and the waits overlap.
 */
#include "ingest/stack_counter.h"

#include "unwind/chain_key.h"

#define STAGED_SAMPLES 64
#define FRAMES_FETCHED 12
#define JOBS_AHEAD 8
#define LARGE_RECORD_HEAD (8 * CACHE_LINE)
#define BYTES_AHEAD (32 * CACHE_LINE)

struct staged {
	const struct sample_job *job;
	struct sample sample;
	struct chain_key chain; /* its `callers` are 0 if it must be walked in any case */
	u64 leaf_key;           /* the locator's */
	u32 callers;            /* a stack */
	u32 leaf;               /* a location; NO_ID if the stack has no frames */
	u64 frame_at_cut;       /* or NO_FRAME */
	u64 fingerprint;        /* of those three and its context */
	u32 total;              /* a guess, or NO_ID */
	/* For a stack that has to be walked. */
	struct requested_stack requested;
	struct call_path path;
};

struct stage {
	struct stack_counter *counter;
	const struct module *kernel_image;
	size_t count, leaf_count, walked_count;
	u32 walked_frames;
	struct staged *leaves[STAGED_SAMPLES]; /* whose callers are known, but not their leaves */
	struct staged *walked[STAGED_SAMPLES];
};

struct stack_counter *stack_counter_create(const struct capture *capture,
                                           struct preloader *preloader,
                                           const struct ingest_options *options,
                                           const struct profile *profile)
{
	struct stack_counter *counter = NEW(struct stack_counter);

	counter->profile = profile;
	counter->woken = woken_waits_start(options->request->query);
	counter->wants_possible_callers = options->request->possible_callers;
	locator_init(&counter->locator, capture, preloader, options);
	counter->builder =
		stack_builder_create(capture, preloader->resolver, &counter->locator.spaces,
	                             options->perf.walks_without_repairs);
	counter->staged = NEW_ARRAY(struct staged, STAGED_SAMPLES);
	counter->deepest_chains = NEW_ARRAY(u32, capture->events.count);
	stack_table_init(&counter->table);
	return counter;
}

void stack_counter_finish(struct stack_counter *counter)
{
	stack_builder_destroy(counter->builder);
	locator_finish(&counter->locator);
	stack_table_finish(&counter->table);
	index_release(&counter->slices.index);
	vec_free(&counter->staged_locations);
	vec_free(&counter->staged_fingerprints);
	fingerprint_cache_release(&counter->chains);
	free(counter->staged);
}

void stack_counter_drop_stacks(struct stack_counter *counter)
{
	address_table_release(&counter->locator.table);
	counter->locator.table = (struct address_table){0};
	stack_table_release(&counter->table);
}

void stack_counter_destroy(struct stack_counter *counter)
{
	if (!counter)
		return;
	stack_counter_drop_stacks(counter);
	vec_free(&counter->slices.rows);
	known_frames_release(&counter->known);
	vec_free(&counter->cut_totals);
	woken_waits_release(&counter->woken);
	free(counter->deepest_chains);
	free(counter);
}

static inline struct sample_context context_of(const struct stage *stage,
                                               const struct staged *staged)
{
	const struct sample_job *job = staged->job;

	return (struct sample_context){job->event,
	                               &staged->sample,
	                               job->user,
	                               job->kernel,
	                               stage->kernel_image,
	                               {job->deferred_chain, job->deferred_bytes},
	                               stage->counter->wants_possible_callers};
}

static struct recent_stack *recent_stack_of(struct stack_counter *counter,
                                            const struct staged *staged)
{
	return &counter->recent[staged->sample.tid % RECENT_STACKS];
}

/* Whether the next sample with this key will have the same callers. */
static bool walk_fits_key(const struct walk *walk, const struct staged *staged)
{
	u32 last_timed = staged->requested.last_timed;

	return walk->depth && walk->addresses[0] == staged->chain.leaf &&
	       walk->flags[0] == staged->chain.leaf_flags && (last_timed == NO_ID || !last_timed);
}

static void walk_stack(struct stage *stage, struct staged *staged,
                       const struct sample_context *context)
{
	struct stack_counter *counter = stage->counter;
	const struct sample_job *job = staged->job;
	const struct walk *walk = stack_builder_build(counter->builder, context);
	u32 *deepest = &counter->deepest_chains[job->counted_event];

	if (job->context != NO_ID)
		*deepest = MAX(*deepest, walk->recorded_depth);
	staged->requested = recent_stack_request(recent_stack_of(counter, staged),
	                                         &counter->locator, context, walk);
	if (!walk_fits_key(walk, staged))
		staged->chain.callers = 0;
	struct thread_walk walked = {context, walk, job->life,
	                             staged->requested.last_timed != NO_ID};

	if (job->life)
		staged->frame_at_cut = frame_at_cut(&walked);
	if (job->tells_callers)
		known_frames_learn(&counter->known, &counter->locator, &walked,
		                   stage->walked_frames);
	stage->walked_frames += walk->depth;
}

static void request_leaf(struct stage *stage, const struct staged *staged)
{
	struct sample_context context = context_of(stage, staged);

	locator_request(&stage->counter->locator, &context, &staged->chain.leaf,
	                &staged->chain.leaf_flags, 1);
}

/* Equal stacks that were cut at different frames may get different callers. */
static inline void identify_total(struct stack_counter *counter, struct staged *staged)
{
	staged->fingerprint =
		extend_fingerprint(start_fingerprint(pack_pair(staged->callers, staged->leaf)),
	                           staged->frame_at_cut + staged->job->context);
	index_prefetch(&counter->table.total_index, staged->fingerprint);
}

static void look_up_chains(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;

	for (struct staged *staged = counter->staged; staged < counter->staged + stage->count;
	     staged++) {
		u64 key = staged->chain.callers;

		staged->frame_at_cut = NO_FRAME;
		staged->callers = key ? fingerprint_cache_find(&counter->chains, key) : NO_ID;
		if (staged->callers == NO_ID) {
			prefetch_once(staged->sample.registers.data, staged->sample.registers.size);
			stage->walked[stage->walked_count++] = staged;
			continue;
		}
		staged->leaf = fingerprint_cache_find(&counter->locator.known, staged->leaf_key);
		if (staged->leaf != NO_ID) {
			identify_total(counter, staged);
			continue;
		}
		request_leaf(stage, staged);
		stage->leaves[stage->leaf_count++] = staged;
	}
}

static void walk_unknown_chains(struct stage *stage)
{
	struct sample_context contexts[WALKS_AT_ONCE];

	for (size_t done = 0; done < stage->walked_count; done += WALKS_AT_ONCE) {
		struct staged **group = stage->walked + done;
		size_t count = MIN(stage->walked_count - done, WALKS_AT_ONCE);

		for (size_t i = 0; i < count; i++)
			contexts[i] = context_of(stage, group[i]);
		stack_builder_prepare(stage->counter->builder, contexts, count);
		for (size_t i = 0; i < count; i++)
			walk_stack(stage, group[i], &contexts[i]);
	}
}

/* The staged paths must have room for it. */
static void lay_out_stack(struct stack_counter *counter, struct staged *staged, const u32 *answers)
{
	u32 *locations = counter->staged_locations.items + counter->staged_locations.count;
	u64 *fingerprints = counter->staged_fingerprints.items + counter->staged_fingerprints.count;
	u32 depth = staged->requested.depth, callers = depth ? depth - 1 : 0;

	recent_stack_lay_out(recent_stack_of(counter, staged), &staged->requested, answers,
	                     locations, fingerprints);
	counter->staged_locations.count += depth;
	counter->staged_fingerprints.count += depth + 1;
	staged->leaf = depth ? locations[callers] : NO_ID;
	staged->path = (struct call_path){staged->requested.root, callers, locations, fingerprints};
	index_prefetch(&counter->table.callers, fingerprints[callers]);
}

static void take_answers(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;
	const u32 *answers = locator_answer(&counter->locator);

	counter->staged_locations.count = counter->staged_fingerprints.count = 0;
	vec_reserve(&counter->staged_locations, stage->walked_frames);
	vec_reserve(&counter->staged_fingerprints, stage->walked_frames + STAGED_SAMPLES);
	for (size_t i = 0; i < stage->leaf_count; i++) {
		stage->leaves[i]->leaf = *answers++;
		identify_total(counter, stage->leaves[i]);
	}
	for (size_t i = 0; i < stage->walked_count; i++) {
		struct staged *staged = stage->walked[i];

		lay_out_stack(counter, staged, answers);
		answers += staged->requested.depth - staged->requested.shared;
	}
	known_frames_settle(&counter->known, counter->staged_locations.items);
}

/* For known callers their fingerprint; for new ones, what is needed to add the last few. */
static void prefetch_callers(const struct stack_table *table, const struct staged *staged)
{
	const struct call_path *path = &staged->path;
	u32 guess = index_guess(&table->callers, path->fingerprints[path->depth]);
	u32 unshared = path->depth - MIN(staged->requested.shared, path->depth);

	if (guess != NO_ID) {
		prefetch(&table->fingerprints.items[guess]);
		return;
	}
	for (u32 back = 1; back <= MIN(unshared, FRAMES_FETCHED); back++)
		index_prefetch(&table->callers, path->fingerprints[path->depth - back]);
}

static void add_walked_callers(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;

	for (size_t i = 0; i < stage->walked_count; i++)
		prefetch_callers(&counter->table, stage->walked[i]);
	for (size_t i = 0; i < stage->walked_count; i++) {
		struct staged *staged = stage->walked[i];

		if (staged->job->context == NO_ID)
			continue;
		staged->callers = stack_table_add_path(&counter->table, &staged->path);
		if (staged->chain.callers)
			fingerprint_cache_store(&counter->chains, staged->chain.callers,
			                        staged->callers);
		identify_total(counter, staged);
	}
}

static void guess_totals(const struct stage *stage)
{
	const struct stack_table *table = &stage->counter->table;
	struct staged *end = stage->counter->staged + stage->count;

	for (struct staged *staged = stage->counter->staged; staged < end; staged++) {
		staged->total = index_guess(&table->total_index, staged->fingerprint);
		if (staged->total != NO_ID) {
			prefetch(&table->totals.items[staged->total].fingerprint);
			prefetch(&table->totals.items[staged->total].total.amount.samples);
		}
	}
}

static u32 total_of(struct stack_counter *counter, const struct staged *staged)
{
	u32 total = staged->total;

	if (total != NO_ID && counter->table.totals.items[total].fingerprint == staged->fingerprint)
		return total;
	total = stack_table_find_total(&counter->table, staged->fingerprint);
	if (total != NO_ID)
		return total;
	total = stack_table_add_total(&counter->table, staged->fingerprint, staged->job->context,
	                              staged->callers, staged->leaf);
	if (staged->frame_at_cut != NO_FRAME)
		vec_push(&counter->cut_totals, (struct cut_total){staged->frame_at_cut, total});
	return total;
}

static ALWAYS_INLINE void count_in_total(struct stack_counter *counter,
                                         struct profile_sample sample, bool is_wait,
                                         profile_sample_vec *samples)
{
	const struct profile *profile = counter->profile;

	amount_add(&counter->table.totals.items[sample.total].total.amount,
	           (struct amount){sample.weight, 1});
	if (profile->keeps_samples)
		vec_push(samples, sample);
	if (profile->keeps_slices)
		slice_table_count(&counter->slices, &profile->time_slices, sample.total,
		                  sample.time, sample.weight, is_wait);
}

static void count_woken_wait(struct stack_counter *counter, struct profile_sample wait,
                             profile_sample_vec *samples)
{
	struct profile_sample parts[WAIT_PART_COUNT];
	size_t count =
		woken_waits_split(&counter->woken, &counter->table, wait, counter->waker, parts);

	for (size_t i = 0; i < count; i++)
		count_in_total(counter, parts[i], true, samples);
	counter->waker.kind = NO_WAKER;
}

static void count_staged(struct stage *stage, profile_sample_vec *samples)
{
	struct stack_counter *counter = stage->counter;

	look_up_chains(stage);
	walk_unknown_chains(stage);
	take_answers(stage);
	add_walked_callers(stage);
	guess_totals(stage);
	for (struct staged *staged = counter->staged; staged < counter->staged + stage->count;
	     staged++) {
		const struct sample_job *job = staged->job;

		if (job->context == NO_ID)
			continue;
		struct profile_sample sample = {sample_start(&staged->sample, job->event),
		                                job->count == 1 ? job->weight
		                                                : staged->sample.period,
		                                total_of(counter, staged)};

		if (job->divisor > 1)
			sample.weight /= job->divisor;
		if (job->waker != NO_WAKER)
			counter->waker =
				(struct counted_waker){job->weight, sample.total, job->waker};
		else if (counter->waker.kind != NO_WAKER)
			count_woken_wait(counter, sample, samples);
		else
			count_in_total(counter, sample, job->is_wait, samples);
	}
	stage->count = stage->leaf_count = stage->walked_count = stage->walked_frames = 0;
}

/* Its seed is 0 if more than their chains decides the stacks of the job's samples. */
static struct chain_scope scope_of_job(const struct stage *stage, const struct sample_job *job)
{
	struct locator *locator = &stage->counter->locator;
	u64 seed = start_fingerprint(pack_pair(job->counted_event, job->event->index));

	if (job->deferred_chain || !has_chain_key(job->event))
		return (struct chain_scope){0};
	seed = extend_fingerprint(seed, space_serial(job->kernel));
	return (struct chain_scope){locator->capture->arch,
	                            &locator->spaces,
	                            job->user,
	                            locator->merges,
	                            extend_fingerprint(seed, (uintptr_t)stage->kernel_image),
	                            start_fingerprint(space_serial(job->user))};
}

static ALWAYS_INLINE void find_keys(const struct stage *stage, struct staged *staged,
                                    const struct chain_scope *scope)
{
	struct locator *locator = &stage->counter->locator;
	struct sample_context context = context_of(stage, staged);

	staged->chain = chain_key_of(scope, &staged->sample);
	struct code_place leaf =
		locator_place(locator, &context, staged->chain.leaf, staged->chain.leaf_flags);

	/* Behind an unmapped leaf, the same callers are no evidence about their files. */
	staged->chain.callers += !leaf.module;
	staged->leaf_key = key_of_place(leaf, staged->chain.leaf_flags, true);
	fingerprint_cache_prefetch(&stage->counter->chains, staged->chain.callers);
	fingerprint_cache_prefetch(&locator->known, staged->leaf_key);
}

/* Returns the size of the record that `rest` starts with, or 0 if it is no longer a sample. */
static size_t stage_sample(struct stage *stage, const struct sample_job *job,
                           const struct chain_scope *scope, struct bytes rest)
{
	struct stack_counter *counter = stage->counter;
	struct staged *staged = &counter->staged[stage->count];
	bool swap = counter->locator.capture->swap;
	struct record record;

	if (!record_read(rest, swap, &record))
		return 0;
	record.event = job->event;
	if (sample_parse(&record, swap, &staged->sample) == SAMPLE_OVERRUNS)
		return 0;
	stage->count++;
	staged->job = job;
	staged->chain.callers = 0;
	if (scope->seed)
		find_keys(stage, staged, scope);
	return record_size(&record);
}

static bool has_large_records(const struct sample_job *job)
{
	return job->bytes > job->count * BYTES_AHEAD;
}

/* What is read of them at first lies around their starts, which are about evenly spaced. */
static void prefetch_large_records(const struct sample_job *job)
{
	size_t size = job->bytes / job->count;

	for (size_t end = size; end <= job->bytes; end += size) {
		for (size_t at = 0; at < LARGE_RECORD_HEAD; at += CACHE_LINE)
			prefetch(job->record + end - size + at);
		prefetch(job->record + end - sizeof(u64));
	}
}

static void prefetch_jobs(const struct sample_job *next, size_t count)
{
	if (count > 1 && has_large_records(&next[1]))
		prefetch_large_records(&next[1]);
	if (count > JOBS_AHEAD && !has_large_records(&next[JOBS_AHEAD])) {
		prefetch(next[JOBS_AHEAD].user);
		prefetch_once(next[JOBS_AHEAD].record, MIN(next[JOBS_AHEAD].bytes, BYTES_AHEAD));
	}
}

void stack_counter_count(struct stack_counter *counter, const struct sample_job *jobs, size_t count,
                         const struct module *kernel_image, profile_sample_vec *samples)
{
	struct stage stage = {counter, kernel_image};

	fingerprint_cache_prepare(&counter->chains);
	fingerprint_cache_prepare(&counter->locator.known);
	for (const struct sample_job *job = jobs; job < jobs + count; job++) {
		struct chain_scope scope = scope_of_job(&stage, job);

		prefetch_jobs(job + 1, (size_t)(jobs + count - job) - 1);
		for (size_t at = 0; at < job->bytes;) {
			size_t size =
				stage_sample(&stage, job, &scope,
			                     (struct bytes){job->record + at, job->bytes - at});

			if (!size) {
				counter->saw_rewrite = true;
				break;
			}
			if (size <= BYTES_AHEAD && at + BYTES_AHEAD < job->bytes)
				prefetch_once(job->record + at + BYTES_AHEAD, 6 * CACHE_LINE);
			at += size;
			if (stage.count == STAGED_SAMPLES)
				count_staged(&stage, samples);
		}
	}
	count_staged(&stage, samples);
}
