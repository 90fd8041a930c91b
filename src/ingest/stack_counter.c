/*
 * Nearly every search here misses the cache. So samples take each step in groups: a step starts
 * fetching what the next will need, and the waits overlap.
 */
#include "ingest/stack_counter.h"

#define STAGED_SAMPLES 64
#define FRAMES_FETCHED 4
#define JOBS_AHEAD 8
#define BYTES_AHEAD (32 * CACHE_LINE)

_Static_assert(sizeof(struct origin) == sizeof(u64), "an origin is its own key");

struct staged {
	const struct sample_job *job;
	struct sample sample;
	u64 chain; /* the fingerprint of all that decides its stack, or 0 if it has none */
	u32 node;

	/* For a stack that has to be walked. */
	u64 origin, fingerprint;
	u32 depth, shared; /* the root end that its thread's last stack has too */
	size_t first;      /* among the staged locations */
};

struct stage {
	struct stack_counter *counter;
	const struct module *kernel_image;
	size_t count, walked_count;
	struct staged *walked[STAGED_SAMPLES];
};

struct stack_counter *stack_counter_create(const struct capture *capture,
                                           struct preloader *preloader,
                                           const struct profile_options *options)
{
	struct stack_counter *counter = NEW(struct stack_counter);

	counter->options = options;
	locator_init(&counter->locator, capture, preloader, options);
	counter->walker = walker_create(capture, preloader->resolver, &counter->locator.spaces,
	                                options->like_perf);
	counter->staged = NEW_ARRAY(struct staged, STAGED_SAMPLES);
	tree_init(&counter->tree);
	numbering_add(&counter->fingerprints, 0); /* the root's */
	return counter;
}

void stack_counter_finish(struct stack_counter *counter)
{
	walker_destroy(counter->walker);
	locator_finish(&counter->locator);
	numbering_release(&counter->fingerprints);
	vec_free(&counter->staged_locations);
	vec_free(&counter->path);
	free(counter->chains.slots);
	free(counter->staged);
}

void stack_counter_destroy(struct stack_counter *counter)
{
	if (!counter)
		return;
	address_table_release(&counter->locator.table);
	tree_release(&counter->tree);
	numbering_release(&counter->origins);
	free(counter);
}

struct origin stack_counter_origin(const struct stack_counter *counter, u32 item)
{
	struct origin origin;

	memcpy(&origin, &counter->origins.keys.items[item], sizeof(origin));
	return origin;
}

static struct recent_stack *recent_stack_of(struct stack_counter *counter,
                                            const struct staged *staged)
{
	return &counter->recent[staged->sample.tid % RECENT_STACKS];
}

static u32 shared_depth(struct recent_stack *recent, const struct sample_context *context,
                        u64 origin, const struct walk *walk)
{
	u64 user = space_serial(context->user), kernel = space_serial(context->kernel);
	u32 most = recent->origin == origin && recent->user_serial == user &&
	                           recent->kernel_serial == kernel
	                   ? MIN(recent->depth, walk->depth)
	                   : 0;
	const u64 *addresses = walk->addresses + walk->depth;
	const u8 *flags = walk->flags + walk->depth;
	u32 shared = 0;

	while (shared < most && recent->addresses[shared] == *--addresses &&
	       recent->flags[shared] == *--flags)
		shared++;
	recent->origin = origin;
	recent->user_serial = user;
	recent->kernel_serial = kernel;
	/* Without the unmapped address, the frames behind it have yet to be marked as credible. */
	if (shared > recent->doubted)
		return shared;
	recent->doubted = 0;
	return 0;
}

static void request_frames(struct stack_counter *counter, const struct sample_context *context,
                           const struct walk *walk, struct staged *staged)
{
	struct recent_stack *recent = recent_stack_of(counter, staged);
	u32 depth = walk->depth, shared = shared_depth(recent, context, staged->origin, walk);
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
}

static void walk_stack(struct stage *stage, struct staged *staged)
{
	struct stack_counter *counter = stage->counter;
	const struct sample_job *job = staged->job;
	struct sample_context context = {
		job->event,  &staged->sample,     job->user,
		job->kernel, stage->kernel_image, {job->deferred_chain, job->deferred_bytes}};
	const struct walk *walk = walker_walk(counter->walker, &context);
	struct origin origin = {job->group,
	                        (u16)(walk->end == WALK_AT_LIMIT ? walk->recorded_depth : 0),
	                        (u8)walk->end, walk->guessed};

	memcpy(&staged->origin, &origin, sizeof(origin));
	counter->deepest_recorded = MAX(counter->deepest_recorded, walk->recorded_depth);
	request_frames(counter, &context, walk, staged);
	stage->walked[stage->walked_count++] = staged;
}

static void walk_unknown_chains(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;

	for (struct staged *staged = counter->staged; staged < counter->staged + stage->count;
	     staged++) {
		const struct known_chain *known = chain_cache_slot(&counter->chains, staged->chain);

		staged->node =
			staged->chain && known->fingerprint == staged->chain ? known->node : ROOT;
		if (staged->node != ROOT) {
			__builtin_prefetch(&counter->tree.own.items[staged->node], 1);
			continue;
		}
		if (staged + 1 < counter->staged + stage->count)
			walker_prefetch(counter->walker, &staged[1].sample, staged[1].job->user);
		walk_stack(stage, staged);
	}
}

/* `answers` are for the frames that it does not share, leaf first. */
static void lay_out_stack(struct stack_counter *counter, struct staged *staged, const u32 *answers)
{
	struct recent_stack *recent = recent_stack_of(counter, staged);
	u32 depth = staged->depth, shared = staged->shared;
	u64 fingerprint =
		shared ? recent->fingerprints[shared - 1] : start_fingerprint(staged->origin);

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
	staged->fingerprint = fingerprint;
	numbering_prefetch(&counter->fingerprints, fingerprint);
}

/* The fingerprint of each level, the origin's first. Valid until the next call. */
static const u64 *path_of(struct stack_counter *counter, const struct staged *staged)
{
	const u32 *locations = counter->staged_locations.items + staged->first;

	vec_reserve(&counter->path, (size_t)staged->depth + 1);
	u64 *path = counter->path.items, fingerprint = start_fingerprint(staged->origin);

	path[0] = fingerprint;
	for (u32 level = 0; level < staged->depth; level++)
		path[level + 1] = fingerprint = extend_fingerprint(fingerprint, locations[level]);
	return path;
}

/* For a known stack its node; for a new one, what is needed to add its last few frames. */
static void guess_node(struct stack_counter *counter, struct staged *staged)
{
	staged->node = index_guess(&counter->fingerprints.index, hash_pair(staged->fingerprint, 0));
	if (staged->node != NO_ID) {
		__builtin_prefetch(&counter->fingerprints.keys.items[staged->node]);
		__builtin_prefetch(&counter->tree.own.items[staged->node], 1);
		return;
	}
	const u64 *path = path_of(counter, staged);

	for (u32 back = 1; back <= MIN(staged->depth, FRAMES_FETCHED); back++)
		numbering_prefetch(&counter->fingerprints, path[staged->depth - back]);
}

/* Node numbers and fingerprint numbers advance together. */
static u32 add_node(struct stack_counter *counter, u64 fingerprint, u32 parent, u32 item)
{
	u32 node = numbering_add(&counter->fingerprints, fingerprint);

	return node < counter->tree.nodes.count ? node : tree_append(&counter->tree, parent, item);
}

static u32 add_stack(struct stack_counter *counter, const struct staged *staged)
{
	const u32 *locations = counter->staged_locations.items + staged->first;
	const u64 *path = path_of(counter, staged);
	u32 known = staged->depth, node = NO_ID;

	while (known && (node = numbering_find(&counter->fingerprints, path[known])) == NO_ID)
		known--;
	if (!known)
		node = add_node(counter, path[0], ROOT,
		                numbering_add(&counter->origins, staged->origin));
	for (; known < staged->depth; known++)
		node = add_node(counter, path[known + 1], node, locations[known]);
	return node;
}

static void find_walked_nodes(struct stage *stage)
{
	struct stack_counter *counter = stage->counter;
	const u32 *answers = locator_answer(&counter->locator);

	counter->staged_locations.count = 0;
	for (size_t i = 0; i < stage->walked_count; i++) {
		lay_out_stack(counter, stage->walked[i], answers);
		answers += stage->walked[i]->depth - stage->walked[i]->shared;
	}
	for (size_t i = 0; i < stage->walked_count; i++)
		guess_node(counter, stage->walked[i]);
	for (size_t i = 0; i < stage->walked_count; i++) {
		struct staged *staged = stage->walked[i];

		if (staged->node == NO_ID ||
		    counter->fingerprints.keys.items[staged->node] != staged->fingerprint)
			staged->node = add_stack(counter, staged);
		if (staged->chain)
			chain_cache_store(&counter->chains, staged->chain, staged->node);
	}
}

static void count_staged(struct stage *stage, moment_vec *moments)
{
	struct stack_counter *counter = stage->counter;

	walk_unknown_chains(stage);
	find_walked_nodes(stage);
	for (struct staged *staged = counter->staged; staged < counter->staged + stage->count;
	     staged++) {
		u64 weight = staged->job->count == 1           ? staged->job->weight
		             : counter->options->weigh_samples ? 1
		                                               : staged->sample.period;

		amount_add(&counter->tree.own.items[staged->node], (struct amount){weight, 1});
		if (counter->options->keep_moments)
			vec_push(moments, (struct moment){staged->sample.time, weight, staged->node,
			                                  staged->sample.tid});
	}
	stage->count = stage->walked_count = 0;
}

/* Of what the job's samples have in common; 0 if more than their chains decides their stacks. */
static u64 fingerprint_of_job(const struct sample_job *job, const struct module *kernel_image)
{
	u64 fingerprint = start_fingerprint(pack_pair(job->group, job->event->index));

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
                         const struct module *kernel_image, moment_vec *moments)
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
				count_staged(&stage, moments);
		}
	}
	count_staged(&stage, moments);
}
