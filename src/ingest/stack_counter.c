/*
 * Nearly every search here misses the cache. So samples take each step in groups: a step starts
 * fetching what the next will need, and the waits overlap.
 */
#include "ingest/stack_counter.h"

#define STAGED_SAMPLES 64
#define FRAMES_FETCHED 12
#define JOBS_AHEAD 8
#define BYTES_AHEAD (32 * CACHE_LINE)

struct staged {
	const struct sample_job *job;
	struct sample sample;
	u64 chain; /* the fingerprint of all that decides its stack, or 0 if it has none */
	u32 total;
	/* For a stack that has to be walked. */
	u32 root;          /* a struct stack_root */
	u64 fingerprint;   /* of its context and stack */
	u32 depth, shared; /* the root end that its thread's last stack has too */
	size_t first;      /* among the staged locations */
	u64 frame_at_cut;  /* or NO_FRAME */
};

struct stage {
	struct stack_counter *counter;
	const struct module *kernel_image;
	size_t count, walked_count;
	u32 walked_frames;
	struct staged *walked[STAGED_SAMPLES];
};

struct stack_counter *stack_counter_create(const struct capture *capture,
                                           struct preloader *preloader,
                                           const struct ingest_options *options,
                                           const struct profile *profile)
{
	struct stack_counter *counter = NEW(struct stack_counter);
	const struct query *query = options->request->query;

	counter->profile = profile;
	counter->wants_whole_waits = !query || !query->by_waker;
	counter->wants_wait_parts = !query || query->by_waker;
	counter->wants_possible_callers = options->request->possible_callers;
	locator_init(&counter->locator, capture, preloader, options);
	counter->builder =
		stack_builder_create(capture, preloader->resolver, &counter->locator.spaces,
	                             options->perf.walks_without_repairs);
	counter->staged = NEW_ARRAY(struct staged, STAGED_SAMPLES);
	counter->deepest_chains = NEW_ARRAY(u32, capture->events.count);
	vec_push(&counter->stacks, (struct stack){NO_ID});
	numbering_add(&counter->stack_fingerprints, 0); /* that of NO_STACK */
	return counter;
}

void stack_counter_finish(struct stack_counter *counter)
{
	stack_builder_destroy(counter->builder);
	locator_finish(&counter->locator);
	numbering_release(&counter->stack_fingerprints);
	numbering_release(&counter->woken_fingerprints);
	index_release(&counter->total_index);
	index_release(&counter->slices.index);
	vec_free(&counter->staged_locations);
	vec_free(&counter->path);
	free(counter->chains.slots);
	free(counter->staged);
}

void stack_counter_drop_stacks(struct stack_counter *counter)
{
	address_table_release(&counter->locator.table);
	counter->locator.table = (struct address_table){0};
	vec_free(&counter->stacks);
	vec_free(&counter->totals);
	vec_free(&counter->slices.rows);
}

void stack_counter_destroy(struct stack_counter *counter)
{
	if (!counter)
		return;
	stack_counter_drop_stacks(counter);
	known_frames_release(&counter->known);
	vec_free(&counter->cut_totals);
	vec_free(&counter->woken);
	free(counter->deepest_chains);
	free(counter);
}

static struct recent_stack *recent_stack_of(struct stack_counter *counter,
                                            const struct staged *staged)
{
	return &counter->recent[staged->sample.tid % RECENT_STACKS];
}

static u32 shared_depth(struct recent_stack *recent, const struct sample_context *context, u32 root,
                        const struct walk *walk)
{
	u64 user = space_serial(context->user), kernel = space_serial(context->kernel);
	u32 most = recent->root == root && recent->user_serial == user &&
	                           recent->kernel_serial == kernel
	                   ? MIN(recent->depth, walk->depth)
	                   : 0;
	const u64 *addresses = walk->addresses + walk->depth;
	const u8 *flags = walk->flags + walk->depth;
	u32 shared = 0;

	while (shared < most && recent->addresses[shared] == *--addresses &&
	       recent->flags[shared] == *--flags)
		shared++;
	recent->root = root;
	recent->user_serial = user;
	recent->kernel_serial = kernel;
	/* Without the unmapped address, the frames behind it have yet to be marked as credible. */
	if (shared > recent->doubted)
		return shared;
	recent->doubted = 0;
	return 0;
}

static struct chain_facts request_frames(struct stack_counter *counter,
                                         const struct sample_context *context,
                                         const struct walk *walk, struct staged *staged)
{
	struct recent_stack *recent = recent_stack_of(counter, staged);
	u32 depth = walk->depth, shared = shared_depth(recent, context, staged->root, walk);
	struct chain_facts facts =
		locator_request(&counter->locator, context, walk, depth - shared);

	staged->depth = depth;
	staged->shared = shared;
	recent->depth = MIN(depth, RECENT_DEPTH);
	if (facts.first_unmapped != NO_ID)
		recent->doubted = depth - 1 - facts.first_unmapped;
	if (facts.last_timed != NO_ID) {
		recent->depth = MIN(recent->depth, depth - 1 - facts.last_timed);
		staged->chain = 0;
	}
	for (u32 level = shared, end = recent->depth; level < end; level++) {
		recent->addresses[level] = walk->addresses[depth - 1 - level];
		recent->flags[level] = walk->flags[depth - 1 - level];
	}
	return facts;
}

static struct stack root_of_walk(const struct walk *walk)
{
	static const u8 ends[WALK_END_COUNT] = {[WALK_WHOLE] = END_WHOLE,
	                                        [WALK_CHAIN_END] = END_OF_CHAIN,
	                                        [WALK_AT_LIMIT] = END_AT_LIMIT,
	                                        [WALK_STACK_SHORT] = END_STACK_SHORT,
	                                        [WALK_STACK_UNREAD] = END_STACK_UNREAD,
	                                        [WALK_NO_FILE] = END_NO_FILE,
	                                        [WALK_NO_RULE] = END_NO_RULE,
	                                        [WALK_NO_USER_CHAIN] = END_NO_USER_CHAIN};
	struct stack_root root = {.end = ends[walk->end], .is_guessed = walk->guessed};

	if (walk->end == WALK_AT_LIMIT)
		root.chain_depth = (u16)walk->recorded_depth;
	return (struct stack){NO_STACK, .root = root};
}

static void walk_stack(struct stage *stage, struct staged *staged)
{
	struct stack_counter *counter = stage->counter;
	const struct sample_job *job = staged->job;
	struct sample_context context = {job->event,
	                                 &staged->sample,
	                                 job->user,
	                                 job->kernel,
	                                 stage->kernel_image,
	                                 {job->deferred_chain, job->deferred_bytes},
	                                 counter->wants_possible_callers};
	const struct walk *walk = stack_builder_build(counter->builder, &context);
	u32 *deepest = &counter->deepest_chains[job->counted_event];

	staged->root = root_of_walk(walk).location;
	if (job->context != NO_ID)
		*deepest = MAX(*deepest, walk->recorded_depth);
	struct chain_facts facts = request_frames(counter, &context, walk, staged);
	struct thread_walk walked = {&context, walk, job->life, facts.last_timed != NO_ID};

	staged->frame_at_cut = job->life ? frame_at_cut(&walked) : NO_FRAME;
	if (job->tells_callers)
		known_frames_learn(&counter->known, &counter->locator, &walked,
		                   stage->walked_frames);
	stage->walked_frames += walk->depth;
	stage->walked[stage->walked_count++] = staged;
}

static void walk_unknown_chains(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;

	for (struct staged *staged = counter->staged; staged < counter->staged + stage->count;
	     staged++) {
		const struct known_chain *known = chain_cache_slot(&counter->chains, staged->chain);

		if (staged->chain && known->total_plus_one && known->fingerprint == staged->chain) {
			staged->total = known->total_plus_one - 1;
			__builtin_prefetch(&counter->totals.items[staged->total], 1);
			continue;
		}
		if (staged + 1 < counter->staged + stage->count)
			stack_builder_prefetch(counter->builder, &staged[1].sample,
			                       staged[1].job->user);
		walk_stack(stage, staged);
	}
}

/* `answers` are for the frames that it does not share, leaf first. */
static void lay_out_stack(struct stack_counter *counter, struct staged *staged, const u32 *answers)
{
	struct recent_stack *recent = recent_stack_of(counter, staged);
	u32 depth = staged->depth, shared = staged->shared;
	u64 fingerprint =
		shared ? recent->fingerprints[shared - 1] : start_fingerprint(staged->root);

	vec_reserve(&counter->staged_locations, depth);
	u32 *locations = counter->staged_locations.items + counter->staged_locations.count;

	staged->first = counter->staged_locations.count;
	counter->staged_locations.count += depth;
	for (u32 level = 0; level < shared; level++)
		locations[level] = recent->locations[level];
	for (u32 level = shared; level < depth; level++) {
		locations[level] = answers[depth - 1 - level];
		fingerprint = extend_fingerprint(fingerprint, locations[level]);
		if (level < RECENT_DEPTH) {
			recent->locations[level] = locations[level];
			recent->fingerprints[level] = fingerprint;
		}
	}
	/* Equal stacks that were cut at different frames may get different callers. */
	if (staged->frame_at_cut != NO_FRAME)
		fingerprint = extend_fingerprint(fingerprint, staged->frame_at_cut);
	staged->fingerprint = extend_fingerprint(fingerprint, staged->job->context);
	index_prefetch(&counter->total_index, hash_pair(staged->fingerprint, 0));
}

/* The fingerprint of each level, the root's first. Valid until the next call. */
static const u64 *path_of(struct stack_counter *counter, const struct staged *staged)
{
	const u32 *locations = counter->staged_locations.items + staged->first;

	vec_reserve(&counter->path, (size_t)staged->depth + 1);
	u64 *path = counter->path.items, fingerprint = start_fingerprint(staged->root);

	path[0] = fingerprint;
	for (u32 level = 0; level < staged->depth; level++)
		path[level + 1] = fingerprint = extend_fingerprint(fingerprint, locations[level]);
	return path;
}

/* For a known total its row; for a new one, what is needed to add the last few frames. */
static void guess_total(struct stack_counter *counter, struct staged *staged)
{
	staged->total = index_guess(&counter->total_index, hash_pair(staged->fingerprint, 0));
	if (staged->total != NO_ID) {
		__builtin_prefetch(&counter->totals.items[staged->total], 1);
		return;
	}
	const u64 *path = path_of(counter, staged);

	for (u32 back = 0; back <= MIN(staged->depth - staged->shared, FRAMES_FETCHED); back++)
		numbering_prefetch(&counter->stack_fingerprints, path[staged->depth - back]);
}

/* Stacks and their fingerprints are numbered alike. */
static u32 add_node(struct stack_counter *counter, u64 fingerprint, u32 parent, u32 location)
{
	u32 stack = numbering_add(&counter->stack_fingerprints, fingerprint);

	if (stack == counter->stacks.count)
		vec_push(&counter->stacks, (struct stack){parent, {location}});
	return stack;
}

static u32 add_stack(struct stack_counter *counter, const struct staged *staged)
{
	const u32 *locations = counter->staged_locations.items + staged->first;
	const u64 *path = path_of(counter, staged);
	u32 known = staged->depth, node = NO_ID;

	while (known && (node = numbering_find(&counter->stack_fingerprints, path[known])) == NO_ID)
		known--;
	if (!known)
		node = add_node(counter, path[0], NO_STACK, staged->root);
	for (; known < staged->depth; known++)
		node = add_node(counter, path[known + 1], node, locations[known]);
	return node;
}

static u32 find_total(struct stack_counter *counter, const struct staged *staged)
{
	struct probe probe = index_probe(&counter->total_index, hash_pair(staged->fingerprint, 0));

	for (u32 id; index_next(&counter->total_index, &probe, &id);)
		if (counter->totals.items[id].fingerprint == staged->fingerprint)
			return id;
	struct total total = {staged->job->context, add_stack(counter, staged)};

	if (staged->frame_at_cut != NO_FRAME)
		vec_push(&counter->cut_totals,
		         (struct cut_total){staged->frame_at_cut, (u32)counter->totals.count});
	index_insert(&counter->total_index, &probe, counter->totals.count);
	vec_push(&counter->totals, (struct counted_total){staged->fingerprint, total});
	return (u32)counter->totals.count - 1;
}

static void find_walked_totals(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;
	const u32 *answers = locator_answer(&counter->locator);

	counter->staged_locations.count = 0;
	for (size_t i = 0; i < stage->walked_count; i++) {
		lay_out_stack(counter, stage->walked[i], answers);
		answers += stage->walked[i]->depth - stage->walked[i]->shared;
	}
	known_frames_settle(&counter->known, counter->staged_locations.items);
	for (size_t i = 0; i < stage->walked_count; i++)
		guess_total(counter, stage->walked[i]);
	for (size_t i = 0; i < stage->walked_count; i++) {
		struct staged *staged = stage->walked[i];

		if (staged->job->context == NO_ID)
			continue;
		if (staged->total == NO_ID ||
		    counter->totals.items[staged->total].fingerprint != staged->fingerprint)
			staged->total = find_total(counter, staged);
		if (staged->chain)
			chain_cache_store(&counter->chains, staged->chain, staged->total);
	}
}

static ALWAYS_INLINE void count_in_total(struct stack_counter *counter,
                                         struct profile_sample sample, bool is_wait,
                                         profile_sample_vec *samples)
{
	const struct profile *profile = counter->profile;

	amount_add(&counter->totals.items[sample.total].total.amount,
	           (struct amount){sample.weight, 1});
	if (profile->keeps_samples)
		vec_push(samples, sample);
	if (profile->keeps_slices)
		slice_table_count(&counter->slices, &profile->time_slices, sample.total,
		                  sample.time, sample.weight, is_wait);
}

/* The sample's total is that of its stack without a waker. */
static void count_wait_part(struct stack_counter *counter, struct profile_sample sample,
                            enum wait_part part, profile_sample_vec *samples)
{
	struct woken_total woken = {(u32)counter->totals.count, .part = (u8)part};

	woken.plain_total = sample.total;
	if (part != WAIT_AFTER_WAKEUP) {
		woken.waker_total = counter->waker.total;
		woken.waker = counter->waker.kind;
	}
	u64 fingerprint =
		extend_fingerprint(start_fingerprint(pack_pair(sample.total, woken.waker_total)),
	                           pack_pair(woken.waker, part));
	u32 number = numbering_add(&counter->woken_fingerprints, fingerprint);

	if (number == counter->woken.count) {
		struct total plain = counter->totals.items[sample.total].total;

		vec_push(&counter->woken, woken);
		vec_push(&counter->totals,
		         (struct counted_total){fingerprint, {plain.context, plain.stack}});
	}
	sample.total = counter->woken.items[number].total;
	count_in_total(counter, sample, true, samples);
}

static void count_woken_wait(struct stack_counter *counter, struct profile_sample wait,
                             profile_sample_vec *samples)
{
	u64 blocked = counter->waker.blocked;
	struct profile_sample before = {wait.time, blocked, wait.total};
	struct profile_sample after = {wait.time + blocked, wait.weight - blocked, wait.total};

	if (counter->wants_whole_waits)
		count_wait_part(counter, wait, WAIT_WHOLE, samples);
	if (counter->wants_wait_parts && before.weight)
		count_wait_part(counter, before, WAIT_BEFORE_WAKEUP, samples);
	if (counter->wants_wait_parts && after.weight)
		count_wait_part(counter, after, WAIT_AFTER_WAKEUP, samples);
	counter->waker.kind = NO_WAKER;
}

static void count_staged(struct stage *stage, profile_sample_vec *samples)
{
	struct stack_counter *counter = stage->counter;

	walk_unknown_chains(stage);
	find_walked_totals(stage);
	for (struct staged *staged = counter->staged; staged < counter->staged + stage->count;
	     staged++) {
		const struct sample_job *job = staged->job;
		struct profile_sample sample = {
			sample_start(&staged->sample, job->event),
			job->count == 1 ? job->weight : staged->sample.period, staged->total};

		if (job->context == NO_ID)
			continue;
		if (job->divisor > 1)
			sample.weight /= job->divisor;
		if (job->waker != NO_WAKER)
			counter->waker =
				(struct counted_waker){job->weight, staged->total, job->waker};
		else if (counter->waker.kind != NO_WAKER)
			count_woken_wait(counter, sample, samples);
		else
			count_in_total(counter, sample, job->is_wait, samples);
	}
	stage->count = stage->walked_count = stage->walked_frames = 0;
}

/* Of what the job's samples have in common; 0 if more than their chains decides their stacks. */
static u64 fingerprint_of_job(const struct sample_job *job, const struct module *kernel_image)
{
	u64 fingerprint = start_fingerprint(pack_pair(job->context, job->event->index));

	if (job->deferred_chain ||
	    job->event->sample_type & (SAMPLE_REGS_USER | SAMPLE_BRANCH_STACK))
		return 0;
	fingerprint = extend_fingerprint(fingerprint, space_serial(job->user));
	fingerprint = extend_fingerprint(fingerprint, space_serial(job->kernel));
	return extend_fingerprint(fingerprint, (uintptr_t)kernel_image);
}

/* Returns the size of the record that `rest` starts with, or 0 if it is no longer a sample. */
static size_t stage_sample(struct stage *stage, const struct sample_job *job, u64 seed,
                           struct bytes rest)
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
	staged->chain = 0;
	if (seed) {
		seed = extend_fingerprint(seed + (record.misc & (MISC_MODE_MASK | MISC_EXACT_IP)),
		                          staged->sample.ip);
		staged->chain = chain_fingerprint(seed, staged->sample.chain);
		__builtin_prefetch(chain_cache_slot(&counter->chains, staged->chain));
	}
	return record_size(&record);
}

void stack_counter_count(struct stack_counter *counter, const struct sample_job *jobs, size_t count,
                         const struct module *kernel_image, profile_sample_vec *samples)
{
	struct stage stage = {counter, kernel_image};

	chain_cache_prepare(&counter->chains);
	for (const struct sample_job *job = jobs; job < jobs + count; job++) {
		u64 seed = fingerprint_of_job(job, kernel_image);

		if (jobs + count - job > JOBS_AHEAD)
			prefetch_once(job[JOBS_AHEAD].record,
			              MIN(job[JOBS_AHEAD].bytes, BYTES_AHEAD));
		for (size_t at = 0; at < job->bytes;) {
			size_t size =
				stage_sample(&stage, job, seed,
			                     (struct bytes){job->record + at, job->bytes - at});

			if (!size) {
				counter->saw_rewrite = true;
				break;
			}
			if (size > BYTES_AHEAD && at + 3 * size < job->bytes)
				prefetch_once(job->record + at + 3 * size - CACHE_LINE,
				              7 * CACHE_LINE);
			else if (at + BYTES_AHEAD < job->bytes)
				prefetch_once(job->record + at + BYTES_AHEAD, 6 * CACHE_LINE);
			at += size;
			if (stage.count == STAGED_SAMPLES)
				count_staged(&stage, samples);
		}
	}
	count_staged(&stage, samples);
}
