/*
 * Nearly every search here misses the cache. So samples take each step in groups: a step starts
 * fetching what the next will need, and the waits overlap.
 */
#include "profile/tally.h"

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
	struct tally *tally;
	const struct module *kernel_image;
	size_t count, walked_count;
	struct staged *walked[STAGED_SAMPLES];
};

struct tally *tally_create(const struct capture *capture, struct preloader *preloader,
                           const struct profile_options *options)
{
	struct tally *tally = NEW(struct tally);

	tally->options = options;
	locator_init(&tally->locator, capture, preloader, options);
	tally->walker = walker_create(capture, preloader->resolver, &tally->locator.spaces,
	                              options->like_perf);
	tally->staged = NEW_ARRAY(struct staged, STAGED_SAMPLES);
	tree_init(&tally->tree);
	numbering_add(&tally->fingerprints, 0); /* the root's */
	return tally;
}

void tally_finish(struct tally *tally)
{
	walker_destroy(tally->walker);
	locator_finish(&tally->locator);
	numbering_release(&tally->fingerprints);
	vec_free(&tally->staged_locations);
	vec_free(&tally->path);
	free(tally->chains.slots);
	free(tally->staged);
}

void tally_destroy(struct tally *tally)
{
	if (!tally)
		return;
	location_table_release(&tally->locator.table);
	tree_release(&tally->tree);
	numbering_release(&tally->origins);
	free(tally);
}

struct origin tally_origin(const struct tally *tally, u32 item)
{
	struct origin origin;

	memcpy(&origin, &tally->origins.keys.items[item], sizeof(origin));
	return origin;
}

static struct recent_stack *recent_stack_of(struct tally *tally, const struct staged *staged)
{
	return &tally->recent[staged->sample.tid % RECENT_STACKS];
}

static u32 shared_depth(struct recent_stack *recent, const struct scene *scene, u64 origin,
                        const struct walk *walk)
{
	u64 user = space_serial(scene->user), kernel = space_serial(scene->kernel);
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

static void request_frames(struct tally *tally, const struct scene *scene, const struct walk *walk,
                           struct staged *staged)
{
	struct recent_stack *recent = recent_stack_of(tally, staged);
	u32 depth = walk->depth, shared = shared_depth(recent, scene, staged->origin, walk);
	struct chain_facts facts = locator_request(&tally->locator, scene, walk, depth - shared);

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
	struct tally *tally = stage->tally;
	const struct sample_job *job = staged->job;
	struct scene scene = {job->event,          &staged->sample,
	                      job->user,           job->kernel,
	                      stage->kernel_image, {job->deferred_chain, job->deferred_bytes}};
	const struct walk *walk = walker_walk(tally->walker, &scene);
	struct origin origin = {job->group,
	                        (u16)(walk->end == WALK_AT_LIMIT ? walk->recorded_depth : 0),
	                        (u8)walk->end, walk->guessed};

	memcpy(&staged->origin, &origin, sizeof(origin));
	tally->deepest_recorded = MAX(tally->deepest_recorded, walk->recorded_depth);
	request_frames(tally, &scene, walk, staged);
	stage->walked[stage->walked_count++] = staged;
}

static void walk_unknown_chains(struct stage *stage)
{
	struct tally *tally = stage->tally;

	for (struct staged *staged = tally->staged; staged < tally->staged + stage->count;
	     staged++) {
		const struct known_chain *known = chain_cache_slot(&tally->chains, staged->chain);

		staged->node =
			staged->chain && known->fingerprint == staged->chain ? known->node : ROOT;
		if (staged->node != ROOT) {
			__builtin_prefetch(&tally->tree.own.items[staged->node], 1);
			continue;
		}
		if (staged + 1 < tally->staged + stage->count)
			walker_prefetch(tally->walker, &staged[1].sample, staged[1].job->user);
		walk_stack(stage, staged);
	}
}

/* `answers` are for the frames that it does not share, leaf first. */
static void lay_out_stack(struct tally *tally, struct staged *staged, const u32 *answers)
{
	struct recent_stack *recent = recent_stack_of(tally, staged);
	u32 depth = staged->depth, shared = staged->shared;
	u64 fingerprint =
		shared ? recent->fingerprints[shared - 1] : start_fingerprint(staged->origin);

	vec_reserve(&tally->staged_locations, depth);
	u32 *locations = tally->staged_locations.items + tally->staged_locations.count;

	staged->first = tally->staged_locations.count;
	tally->staged_locations.count += depth;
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
	numbering_prefetch(&tally->fingerprints, fingerprint);
}

/* The fingerprint of each level, the origin's first. Valid until the next call. */
static const u64 *path_of(struct tally *tally, const struct staged *staged)
{
	const u32 *locations = tally->staged_locations.items + staged->first;

	vec_reserve(&tally->path, (size_t)staged->depth + 1);
	u64 *path = tally->path.items, fingerprint = start_fingerprint(staged->origin);

	path[0] = fingerprint;
	for (u32 level = 0; level < staged->depth; level++)
		path[level + 1] = fingerprint = extend_fingerprint(fingerprint, locations[level]);
	return path;
}

/* For a known stack its node; for a new one, what is needed to add its last few frames. */
static void guess_node(struct tally *tally, struct staged *staged)
{
	staged->node = index_guess(&tally->fingerprints.index, hash_pair(staged->fingerprint, 0));
	if (staged->node != NO_ID) {
		__builtin_prefetch(&tally->fingerprints.keys.items[staged->node]);
		__builtin_prefetch(&tally->tree.own.items[staged->node], 1);
		return;
	}
	const u64 *path = path_of(tally, staged);

	for (u32 back = 1; back <= MIN(staged->depth, FRAMES_FETCHED); back++)
		numbering_prefetch(&tally->fingerprints, path[staged->depth - back]);
}

/* Node numbers and fingerprint numbers advance together. */
static u32 add_node(struct tally *tally, u64 fingerprint, u32 parent, u32 item)
{
	u32 node = numbering_add(&tally->fingerprints, fingerprint);

	return node < tally->tree.nodes.count ? node : tree_append(&tally->tree, parent, item);
}

static u32 add_stack(struct tally *tally, const struct staged *staged)
{
	const u32 *locations = tally->staged_locations.items + staged->first;
	const u64 *path = path_of(tally, staged);
	u32 known = staged->depth, node = NO_ID;

	while (known && (node = numbering_find(&tally->fingerprints, path[known])) == NO_ID)
		known--;
	if (!known)
		node = add_node(tally, path[0], ROOT,
		                numbering_add(&tally->origins, staged->origin));
	for (; known < staged->depth; known++)
		node = add_node(tally, path[known + 1], node, locations[known]);
	return node;
}

static void find_walked_nodes(struct stage *stage)
{
	struct tally *tally = stage->tally;
	const u32 *answers = locator_answer(&tally->locator);

	tally->staged_locations.count = 0;
	for (size_t i = 0; i < stage->walked_count; i++) {
		lay_out_stack(tally, stage->walked[i], answers);
		answers += stage->walked[i]->depth - stage->walked[i]->shared;
	}
	for (size_t i = 0; i < stage->walked_count; i++)
		guess_node(tally, stage->walked[i]);
	for (size_t i = 0; i < stage->walked_count; i++) {
		struct staged *staged = stage->walked[i];

		if (staged->node == NO_ID ||
		    tally->fingerprints.keys.items[staged->node] != staged->fingerprint)
			staged->node = add_stack(tally, staged);
		if (staged->chain)
			chain_cache_store(&tally->chains, staged->chain, staged->node);
	}
}

static void count_staged(struct stage *stage, moment_vec *moments)
{
	struct tally *tally = stage->tally;

	walk_unknown_chains(stage);
	find_walked_nodes(stage);
	for (struct staged *staged = tally->staged; staged < tally->staged + stage->count;
	     staged++) {
		u64 weight = staged->job->count == 1         ? staged->job->weight
		             : tally->options->weigh_samples ? 1
		                                             : staged->sample.period;

		amount_add(&tally->tree.own.items[staged->node], (struct amount){weight, 1});
		if (tally->options->keep_moments)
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
	struct tally *tally = stage->tally;
	struct staged *staged = &tally->staged[stage->count];
	bool swap = tally->locator.capture->swap;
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
		__builtin_prefetch(chain_cache_slot(&tally->chains, staged->chain));
	}
	return record_size(&record);
}

void tally_count(struct tally *tally, const struct sample_job *jobs, size_t count,
                 const struct module *kernel_image, moment_vec *moments)
{
	struct stage stage = {tally, kernel_image};

	chain_cache_prepare(&tally->chains);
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
				tally->saw_rewrite = true;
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
