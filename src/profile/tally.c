#include "profile/tally.h"

#include "perfdata/sideband.h"

/* The recorded mapping ends with the kernel's text, but the idle loop is called from beyond it. */
#define KERNEL_IMAGE_REACH (128 * MIB)

#define STAGED_STACKS 16
#define FRAMES_FETCHED 4
#define RECORDS_AHEAD 6
#define LINES_FETCHED 6

_Static_assert(sizeof(struct origin) == sizeof(u64), "an origin is its own key");

static u64 key_of(struct location location)
{
	u64 place = pack_pair((u32)location.version << (FRAME_FLAG_BITS) | location.flags,
	                      location.module) *
	            0x9e3779b97f4a7c15;

	return location.offset + (place ^ place >> 29) * 0xbf58476d1ce4e5b9;
}

u32 location_table_add(struct location_table *table, struct location location)
{
	struct probe probe = index_probe(&table->index, hash_pair(key_of(location), 0));

	for (u32 id; index_next(&table->index, &probe, &id);) {
		const struct location *known = &table->locations.items[id];

		if (known->offset == location.offset && known->module == location.module &&
		    known->version == location.version && known->flags == location.flags)
			return id;
	}
	index_insert(&table->index, &probe, table->locations.count);
	vec_push(&table->locations, location);
	return (u32)table->locations.count - 1;
}

void location_table_release(struct location_table *table)
{
	vec_free(&table->locations);
	index_release(&table->index);
}

struct tally *tally_create(const struct capture *capture, struct resolver *resolver, bool like_perf)
{
	struct tally *tally = NEW(struct tally);

	tally->capture = capture;
	tally->resolver = resolver;
	tally->walker = walker_create(capture, resolver, &tally->spaces, like_perf);
	tree_init(&tally->tree);
	numbering_add(&tally->fingerprints, 0); /* the root's */
	return tally;
}

void tally_destroy(struct tally *tally)
{
	if (!tally)
		return;
	walker_destroy(tally->walker);
	tree_release(&tally->tree);
	location_table_release(&tally->table);
	numbering_release(&tally->origins);
	numbering_release(&tally->fingerprints);
	vec_free(&tally->modules);
	vec_free(&tally->steps);
	free(tally);
}

struct origin tally_origin(const struct tally *tally, u32 item)
{
	struct origin origin;

	memcpy(&origin, &tally->origins.keys.items[item], sizeof(origin));
	return origin;
}

struct counting {
	struct tally *tally;
	const struct sample_job *job;
	const struct scene *scene;
	module_vec *discovered;
};

static void discover(const struct counting *counting, const struct module *module)
{
	struct tally *tally = counting->tally;

	vec_extend_to(&tally->modules, (size_t)module->index + 1);
	tally->modules.items[module->index].seen = true;
	vec_push(counting->discovered, module);
	/* Without a clock in common with the jitdump, the last function at an address wins. */
	if (module->kind == MODULE_JIT) {
		const struct candidate *files =
			resolver_bind(tally->resolver, module, counting->scene->kernel_image)
				->chosen;
		const struct jit_code *code = files ? &files->table->jit : NULL;

		if (code && code->has_times &&
		    (code->counts_cycles ? tally->capture->time_conversion.multiplier != 0
		                         : counting->scene->event->has_own_clock))
			tally->modules.items[module->index].timed_code = code;
	}
}

static u64 cycles_at(const struct time_conversion *conversion, u64 time)
{
	u64 elapsed = time - conversion->zero, shift = conversion->shift % 64;

	return (elapsed / conversion->multiplier << shift) +
	       (elapsed % conversion->multiplier << shift) / conversion->multiplier;
}

static u32 version_at(const struct counting *counting, const struct jit_code *code, u64 address)
{
	u64 time = counting->scene->sample->time;
	u32 function = jit_find(
		code, address,
		code->counts_cycles ? cycles_at(&counting->tally->capture->time_conversion, time)
				    : time);

	return MIN(function, JIT_MOST_FUNCTIONS) + 1;
}

static ALWAYS_INLINE struct location locate(const struct counting *counting, u64 address, u8 flags)
{
	struct tally *tally = counting->tally;
	const struct space *space = flags & FRAME_FOREIGN     ? NULL
	                            : flags & FRAME_IN_KERNEL ? counting->job->kernel
	                                                      : counting->job->user;
	const struct mapping *mapping = space_cache_find(&tally->spaces, space, address);
	const struct module *module = mapping->module, *image = counting->scene->kernel_image;
	struct location location = {address + mapping->bias, NO_ID, 0,
	                            flags % (1U << FRAME_FLAG_BITS)};

	if (!module && flags & FRAME_IN_KERNEL && image &&
	    address - image->start < KERNEL_IMAGE_REACH)
		module = image;
	if (!module) {
		location.offset = address;
		return location;
	}
	if (module->index >= tally->modules.count || !tally->modules.items[module->index].seen)
		discover(counting, module);
	const struct jit_code *code = tally->modules.items[module->index].timed_code;

	location.module = module->index;
	if (code)
		location.version = version_at(counting, code, address) & ((1U << VERSION_BITS) - 1);
	return location;
}

static u64 extend_fingerprint(u64 fingerprint, u64 key)
{
	fingerprint = (fingerprint ^ key) * 0xd6e8feb86659fd93;
	return fingerprint ^ fingerprint >> 32;
}

static u64 fingerprint_of_origin(u64 origin)
{
	return extend_fingerprint(extend_fingerprint(UINT64_MAX, origin), 0);
}

static u32 shared_depth(struct recent_stack *recent, const struct sample_job *job, u64 origin,
                        const struct walk *walk)
{
	u64 user = job->user ? job->user->serial : 0,
	    kernel = job->kernel ? job->kernel->serial : 0;
	u32 most = recent->origin == origin && recent->user_serial == user &&
	                           recent->kernel_serial == kernel
	                   ? MIN(recent->depth, walk->depth)
	                   : 0;
	const u64 *addresses = walk->addresses + walk->depth;
	const u8 *flags = walk->flags + walk->depth;
	u32 shared = 0;

	while (shared < most && recent->addresses[shared] == *--addresses &&
	       recent->steps[shared].location.flags == *--flags)
		shared++;
	recent->origin = origin;
	recent->user_serial = user;
	recent->kernel_serial = kernel;
	return shared;
}

/* A stack whose steps are waiting in the tally, root first. */
struct staged {
	u64 origin;
	size_t first_step;
	u32 depth;
};

static struct staged stage(const struct counting *counting, const struct walk *walk)
{
	struct tally *tally = counting->tally;
	struct origin origin = {counting->job->group,
	                        (u16)(walk->end == WALK_AT_LIMIT ? walk->recorded_depth : 0),
	                        (u8)walk->end, walk->guessed};
	struct staged staged = {.first_step = tally->steps.count, .depth = walk->depth};
	struct recent_stack *recent = &tally->recent[counting->scene->sample->tid % RECENT_STACKS];

	memcpy(&staged.origin, &origin, sizeof(origin));
	tally->deepest_recorded = MAX(tally->deepest_recorded, walk->recorded_depth);
	vec_reserve(&tally->steps, walk->depth);
	struct step *steps = tally->steps.items + tally->steps.count;
	u32 level = shared_depth(recent, counting->job, staged.origin, walk),
	    reusable = MIN(walk->depth, RECENT_DEPTH);
	u64 fingerprint =
		level ? recent->steps[level - 1].fingerprint : fingerprint_of_origin(staged.origin);

	memcpy(steps, recent->steps, level * sizeof(*steps));
	for (; level < walk->depth; level++) {
		u64 address = walk->addresses[walk->depth - 1 - level];
		struct location location =
			locate(counting, address, walk->flags[walk->depth - 1 - level]);

		fingerprint = extend_fingerprint(fingerprint, key_of(location));
		steps[level] = (struct step){fingerprint, location};
		/* In a jitdump's code the same address may mean something else in the next sample.
		 */
		if (location.version)
			reusable = MIN(reusable, level);
		if (level < reusable) {
			recent->addresses[level] = address;
			recent->steps[level] = (struct step){fingerprint, location};
		}
	}
	recent->depth = reusable;
	tally->steps.count += walk->depth;
	if (walk->depth)
		numbering_prefetch(&tally->fingerprints, fingerprint);
	return staged;
}

static struct staged walk_and_stage(struct tally *tally, const struct sample_job *job,
                                    const struct module *kernel_image, module_vec *discovered)
{
	bool swap = tally->capture->swap;
	struct record record = record_at(job->record, swap);
	struct sample sample;
	struct scene scene = {job->event, &sample, job->user, kernel_image, {0}};
	struct deferred_record deferred;

	record.event = job->event;
	sample_parse(&record, swap, &sample);
	if (job->deferred) {
		record = record_at(job->deferred, swap);
		if (parse_deferred(&record, swap, &deferred))
			scene.deferred_chain = deferred.chain;
	}
	return stage(&(struct counting){tally, job, &scene, discovered},
	             walker_walk(tally->walker, &scene));
}

/* For a known stack its node; for a new one, what is needed to add its last few frames. */
static void fetch_ahead(const struct tally *tally, const struct staged *staged)
{
	const struct step *steps = tally->steps.items + staged->first_step;
	u32 node = staged->depth ? index_guess(&tally->fingerprints.index,
	                                       hash_pair(steps[staged->depth - 1].fingerprint, 0))
	                         : ROOT;

	if (node != NO_ID) {
		__builtin_prefetch(&tally->fingerprints.keys.items[node]);
		__builtin_prefetch(&tally->tree.own.items[node], 1);
		return;
	}
	for (u32 back = 1; back <= MIN(staged->depth, FRAMES_FETCHED); back++) {
		numbering_prefetch(&tally->fingerprints, steps[staged->depth - back].fingerprint);
		index_prefetch(&tally->table.index,
		               hash_pair(key_of(steps[staged->depth - back].location), 0));
	}
}

/* Node numbers and fingerprint numbers advance together. */
static u32 add_node(struct tally *tally, u64 fingerprint, u32 parent, u32 item)
{
	u32 node = numbering_add(&tally->fingerprints, fingerprint);

	return node < tally->tree.nodes.count ? node : tree_append(&tally->tree, parent, item);
}

static u32 insert(struct tally *tally, const struct staged *staged)
{
	const struct step *steps = tally->steps.items + staged->first_step;
	u32 known = staged->depth, node = NO_ID;

	while (known &&
	       (node = numbering_find(&tally->fingerprints, steps[known - 1].fingerprint)) == NO_ID)
		known--;
	if (!known)
		node = add_node(tally, fingerprint_of_origin(staged->origin), ROOT,
		                numbering_add(&tally->origins, staged->origin));
	for (; known < staged->depth; known++)
		node = add_node(tally, steps[known].fingerprint, node,
		                location_table_add(&tally->table, steps[known].location));
	return node;
}

/* Nearly every search misses the cache, so stacks go through each stage in groups and wait
 * together. */
void tally_count(struct tally *tally, struct sample_job *jobs, size_t count,
                 const struct module *kernel_image, module_vec *discovered)
{
	struct staged staged[STAGED_STACKS];

	for (size_t first = 0; first < count; first += STAGED_STACKS) {
		size_t size = MIN(STAGED_STACKS, count - first);

		tally->steps.count = 0;
		for (size_t i = 0; i < size; i++) {
			for (size_t line = 0;
			     first + i + RECORDS_AHEAD < count && line < LINES_FETCHED; line++)
				__builtin_prefetch(jobs[first + i + RECORDS_AHEAD].record +
				                   64 * line);
			staged[i] =
				walk_and_stage(tally, &jobs[first + i], kernel_image, discovered);
		}
		for (size_t i = 0; i < size; i++)
			fetch_ahead(tally, &staged[i]);
		for (size_t i = 0; i < size; i++) {
			struct sample_job *job = &jobs[first + i];

			job->node = insert(tally, &staged[i]);
			amount_add(&tally->tree.own.items[job->node],
			           (struct amount){job->weight, 1});
		}
	}
}
