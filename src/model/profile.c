#include "model/profile.h"

_Static_assert(sizeof(struct stack_root) == sizeof(u32), "a root is compared as a location is");

struct profile *profile_create(const char *name)
{
	struct profile *profile = NEW(struct profile);

	profile->source.name = source_string(&profile->source, name);
	intern(&profile->strings, bytes_of(""));
	vec_push(&profile->stacks, (struct stack){NO_ID});
	return profile;
}

void profile_drop_tables(struct profile *profile)
{
	interner_release(&profile->strings);
	arena_release(&profile->names);
	vec_free(&profile->functions);
	vec_free(&profile->lines);
	vec_free(&profile->locations);
	vec_free(&profile->stacks);
	vec_free(&profile->threads.rows);
	index_release(&profile->threads.index);
	interner_release(&profile->field_values);
	vec_free(&profile->contexts.rows);
	index_release(&profile->contexts.index);
	vec_free(&profile->totals);
	slice_table_release(&profile->slices);
	sample_list_release(&profile->samples);
	index_release(&profile->stack_index);
	index_release(&profile->total_index);

	*profile = (struct profile){.source = profile->source};
}

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	profile_drop_tables(profile);
	source_release(&profile->source);
	free(profile);
}

static struct bytes copy_name(struct profile *profile, struct bytes name)
{
	return (struct bytes){(const u8 *)arena_string(&profile->names, name), name.size};
}

u32 profile_add_function(struct profile *profile, struct bytes name, struct bytes full_name)
{
	struct function function = {copy_name(profile, name)};

	if (bytes_equal(name, full_name))
		function.full_name = function.name;
	else
		function.full_name = copy_name(profile, full_name);
	vec_push(&profile->functions, function);
	return (u32)profile->functions.count - 1;
}

u32 profile_add_location(struct profile *profile, struct location location,
                         const struct line *lines, size_t line_count)
{
	location.first_line = (u32)profile->lines.count;
	location.line_count = (u32)line_count;
	for (size_t i = 0; i < line_count; i++)
		vec_push(&profile->lines, lines[i]);
	vec_push(&profile->locations, location);
	return (u32)profile->locations.count - 1;
}

u32 profile_stack(struct profile *profile, u32 parent, u32 location)
{
	struct probe probe =
		index_probe(&profile->stack_index, hash_pair(pack_pair(parent, location), 0));

	for (u32 id; index_next(&profile->stack_index, &probe, &id);)
		if (profile->stacks.items[id].parent == parent &&
		    profile->stacks.items[id].location == location)
			return id;
	index_insert(&profile->stack_index, &probe, profile->stacks.count);
	vec_push(&profile->stacks, (struct stack){parent, {location}});
	return (u32)profile->stacks.count - 1;
}

u32 profile_stack_root(struct profile *profile, struct stack_root root)
{
	struct stack stack = {.root = root};

	return profile_stack(profile, NO_STACK, stack.location);
}

u32 profile_thread(struct profile *profile, struct profile_thread thread)
{
	struct index *index = &profile->threads.index;
	struct probe probe =
		index_probe(index, hash_pair(pack_pair(thread.name, thread.process_name),
	                                     pack_pair(thread.pid, thread.tid)));

	for (u32 id; index_next(index, &probe, &id);)
		if (memcmp(&profile->threads.rows.items[id], &thread, sizeof(thread)) == 0)
			return id;
	index_insert(index, &probe, profile->threads.rows.count);
	vec_push(&profile->threads.rows, thread);
	return (u32)profile->threads.rows.count - 1;
}

u32 profile_context(struct profile *profile, struct context context)
{
	struct index *index = &profile->contexts.index;
	u64 rare = hash_pair(pack_pair(context.cgroup, context.values),
	                     pack_pair(context.event, context.wait)) +
	           context.host +
	           pack_pair(context.waker.stack * WAIT_PART_COUNT + context.part,
	                     (context.waker.thread << 8) + (context.parallelism << 16));
	struct probe probe =
		index_probe(index, hash_pair(pack_pair(context.thread, context.cpu), rare));

	for (u32 id; index_next(index, &probe, &id);)
		if (memcmp(&profile->contexts.rows.items[id], &context, sizeof(context)) == 0)
			return id;
	index_insert(index, &probe, profile->contexts.rows.count);
	vec_push(&profile->contexts.rows, context);
	return (u32)profile->contexts.rows.count - 1;
}

static u32 find_total(struct profile *profile, u32 context, u32 stack)
{
	struct probe probe =
		index_probe(&profile->total_index, hash_pair(pack_pair(context, stack), 0));

	for (u32 id; index_next(&profile->total_index, &probe, &id);)
		if (profile->totals.items[id].context == context &&
		    profile->totals.items[id].stack == stack)
			return id;
	index_insert(&profile->total_index, &probe, profile->totals.count);
	vec_push(&profile->totals, (struct total){context, stack});
	return (u32)profile->totals.count - 1;
}

void profile_keep_sample(struct profile *profile, struct profile_sample sample)
{
	if (profile->keeps_samples)
		sample_list_add(&profile->samples, &sample, 1);
	if (!profile->keeps_slices)
		return;
	u32 context = profile->totals.items[sample.total].context;

	slice_table_count(&profile->slices, &profile->time_slices, sample.total, sample.time,
	                  sample.weight,
	                  context_is_wait(profile, &profile->contexts.rows.items[context]));
}

void profile_count(struct profile *profile, u32 context, u32 stack, u64 time, struct amount amount)
{
	u32 total = find_total(profile, context, stack);

	amount_add(&profile->totals.items[total].amount, amount);
	profile_keep_sample(profile, (struct profile_sample){time, amount.weight, total});
}

bool context_is_wait(const struct profile *profile, const struct context *context)
{
	return context->wait != NOT_WAITING ||
	       profile->source.events.items[context->event].waits == WAITS_MEASURED;
}

const char *wait_reason_name(enum wait_reason reason)
{
	static const char *const names[WAIT_REASON_COUNT] = {[WAIT_BLOCKED] = "[blocked]",
	                                                     [WAIT_SLEEPING] = "[sleeping]",
	                                                     [WAIT_UNINTERRUPTIBLE] =
	                                                             "[uninterruptible]",
	                                                     [WAIT_PREEMPTED] = "[preempted]"};

	return names[reason];
}

enum frame_kind kind_of_user_module(struct bytes name)
{
	if (bytes_start_with(name, "jitted-"))
		return CODE_JIT;
	if (bytes_end_with(name, ".so") || (name.size && memmem(name.data, name.size, ".so.", 4)) ||
	    bytes_equal(name, bytes_of("vdso")))
		return CODE_LIBRARY;
	return CODE_PROGRAM;
}

struct bytes context_host(const struct profile *profile, const struct context *context)
{
	const struct source *source = &profile->source;

	if (source_has(source, HAS_SAMPLE_HOSTS) || !source_has(source, HAS_HOST))
		return profile_string(profile, context->host);
	return bytes_of(source->host ? source->host : path_base(source->name));
}
