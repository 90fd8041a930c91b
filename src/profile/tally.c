#include "profile/tally.h"

#include "perfdata/sideband.h"

/* The recorded mapping ends with the kernel's text, but the idle loop is called from beyond it. */
#define KERNEL_IMAGE_REACH (128 * MIB)

_Static_assert(sizeof(struct origin) == sizeof(u64), "an origin is its own key");

u32 location_table_add(struct location_table *table, struct location location)
{
	struct probe probe =
		index_probe(&table->index, hash_pair(location.offset,
	                                             pack_pair(location.version, location.module)));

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
	vec_free(&tally->modules);
	free(tally);
}

struct origin tally_origin(const struct tally *tally, u32 item)
{
	struct origin origin;

	memcpy(&origin, &tally->origins.keys.items[item], sizeof(origin));
	return origin;
}

static u32 root_for(struct tally *tally, u32 group, const struct walk *walk)
{
	struct origin origin = {group, (u16)(walk->end == WALK_AT_LIMIT ? walk->recorded_depth : 0),
	                        (u8)walk->end, walk->guessed};
	u64 key;

	memcpy(&key, &origin, sizeof(key));
	tally->deepest_recorded = MAX(tally->deepest_recorded, walk->recorded_depth);
	return tree_child(&tally->tree, ROOT, numbering_add(&tally->origins, key));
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

/* Sets `depends_on_time` if the same address may mean something else in the next sample. */
static u32 locate(const struct counting *counting, u64 address, u8 flags, bool *depends_on_time)
{
	struct tally *tally = counting->tally;
	const struct space *space = flags & FRAME_FOREIGN     ? NULL
	                            : flags & FRAME_IN_KERNEL ? counting->job->kernel
	                                                      : counting->job->user;
	const struct mapping *mapping = space_cache_find(&tally->spaces, space, address);
	const struct module *module = mapping->module;
	const struct module *image = counting->scene->kernel_image;
	struct location location = {address, NO_ID, 0, flags};

	if (!module && flags & FRAME_IN_KERNEL && image &&
	    address - image->start < KERNEL_IMAGE_REACH)
		module = image;
	if (module) {
		location.offset += mapping->bias;
		location.module = module->index;
		if (module->index >= tally->modules.count ||
		    !tally->modules.items[module->index].seen)
			discover(counting, module);
		const struct jit_code *code = tally->modules.items[module->index].timed_code;
		u64 time = counting->scene->sample->time;

		if (code) {
			u32 function =
				jit_find(code, address,
			                 code->counts_cycles
			                         ? cycles_at(&tally->capture->time_conversion, time)
			                         : time);

			location.version = function == NO_ID ? NO_ID : function + 1;
			*depends_on_time = true;
		}
	}
	return location_table_add(&tally->table, location);
}

static u32 shared_depth(struct recent_stack *recent, const struct sample_job *job, u32 root,
                        const struct walk *walk)
{
	u64 user = job->user ? job->user->serial : 0,
	    kernel = job->kernel ? job->kernel->serial : 0;
	u32 most = recent->root == root && recent->user_serial == user &&
	                           recent->kernel_serial == kernel
	                   ? MIN(recent->depth, walk->depth)
	                   : 0;
	u32 shared = 0;

	while (shared < most &&
	       recent->addresses[shared] == walk->addresses[walk->depth - 1 - shared] &&
	       recent->flags[shared] == walk->flags[walk->depth - 1 - shared])
		shared++;
	recent->root = root;
	recent->user_serial = user;
	recent->kernel_serial = kernel;
	return shared;
}

static u32 insert(const struct counting *counting, const struct walk *walk)
{
	struct tally *tally = counting->tally;
	struct recent_stack *recent = &tally->recent[counting->scene->sample->tid % RECENT_STACKS];
	u32 root = root_for(tally, counting->job->group, walk);
	u32 level = recent->depth = shared_depth(recent, counting->job, root, walk);
	u32 node = level ? recent->nodes[level - 1] : root;
	bool depends_on_time = false;

	for (; level < walk->depth; level++) {
		u64 address = walk->addresses[walk->depth - 1 - level];
		u8 flags = walk->flags[walk->depth - 1 - level];

		node = tree_child(&tally->tree, node,
		                  locate(counting, address, flags, &depends_on_time));
		if (level < RECENT_DEPTH && !depends_on_time) {
			recent->addresses[level] = address;
			recent->flags[level] = flags;
			recent->nodes[level] = node;
			recent->depth = level + 1;
		}
	}
	return node;
}

void tally_count(struct tally *tally, struct sample_job *job, const struct module *kernel_image,
                 module_vec *discovered)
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
	job->node = insert(&(struct counting){tally, job, &scene, discovered},
	                   walker_walk(tally->walker, &scene));
	amount_add(&tally->tree.own.items[job->node], (struct amount){job->weight, 1});
}
