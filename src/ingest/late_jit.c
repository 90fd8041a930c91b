#include "ingest/late_jit.h"

#include "ingest/jit_time.h"

struct splitting {
	const struct capture *capture;
	struct address_table *addresses;
	struct profile *profile;
	const struct jit_code **jitdumps; /* of each stored location, if its name needs a time */
	bool *is_timed;                   /* of each stored stack: it has such a location */
	struct numbering copies;          /* of a location and a version */
	u32 first_copy;
	id_vec path;
};

static const struct jit_code *timed_jitdump(const struct recalled_capture *recalled,
                                            struct resolver *resolver, u32 mapping)
{
	const struct module *module = recalled->modules.modules.items[mapping];

	if (module->kind != MODULE_JIT)
		return NULL;
	const struct candidate *files = resolver_bind(resolver, module, NULL)->chosen;

	return files && files->table->jit.has_times ? &files->table->jit : NULL;
}

static u32 location_at(struct splitting *splitting, u32 stored, enum sample_clock clock, u64 time)
{
	const struct jit_code *code = splitting->jitdumps[stored];
	struct profile *profile = splitting->profile;

	if (!code || !jit_shares_clock(code, clock))
		return stored;
	struct location location = profile->locations.items[stored];
	struct code_address address = splitting->addresses->locations.items[stored];

	address.version = jit_version_at(splitting->capture, code, address.offset, time);
	u32 copy = splitting->first_copy +
	           numbering_add(&splitting->copies, pack_pair(stored, address.version));

	if (copy == profile->locations.count) {
		vec_push(&profile->locations, location);
		vec_push(&splitting->addresses->locations, address);
	}
	return copy;
}

static u32 stack_at(struct splitting *splitting, u32 stack, enum sample_clock clock, u64 time)
{
	struct profile *profile = splitting->profile;

	for (; splitting->is_timed[stack]; stack = profile->stacks.items[stack].parent)
		vec_push(&splitting->path, profile->stacks.items[stack].location);
	while (splitting->path.count) {
		u32 stored = splitting->path.items[--splitting->path.count];

		stack = profile_stack(profile, stack, location_at(splitting, stored, clock, time));
	}
	return stack;
}

static void count_anew(struct splitting *splitting)
{
	struct profile *profile = splitting->profile;
	SCOPED(memory) struct total *totals = profile->totals.items;
	SCOPED(sample_list) struct sample_list samples = profile->samples;
	SCOPED(sample_reader) struct sample_reader reader = sample_reader_start(&samples);

	memset(&profile->totals, 0, sizeof(profile->totals));
	profile->samples = (struct sample_list){.spool_limit = samples.spool_limit};
	index_release(&profile->total_index);
	for (struct profile_sample sample; sample_reader_next(&reader, &sample);) {
		struct total total = totals[sample.total];
		u32 event = profile->contexts.rows.items[total.context].event;
		u32 stack = stack_at(splitting, total.stack,
		                     profile->source.events.items[event].clock, sample.time);

		profile_count(profile, total.context, stack, sample.time,
		              (struct amount){sample.weight, 1});
	}
}

void split_generated_code(const struct recalled_capture *recalled, struct resolver *resolver,
                          struct address_table *addresses, struct profile *profile)
{
	SCOPED(memory)
	const struct jit_code **jitdumps =
		NEW_ARRAY(const struct jit_code *, profile->locations.count);
	bool any = false;

	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = &profile->locations.items[i];

		if (location->mapping != NO_ID && location_lines(profile, location)->is_nameless)
			jitdumps[i] = timed_jitdump(recalled, resolver, location->mapping);
		any |= jitdumps[i] != NULL;
	}
	if (!any || !profile->keeps_samples)
		return;
	SCOPED(memory) bool *is_timed = NEW_ARRAY(bool, profile->stacks.count);
	struct splitting splitting = {
		&recalled->capture, addresses, profile,
		jitdumps,           is_timed,  .first_copy = (u32)profile->locations.count};

	for (size_t i = 1; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.items[i];

		is_timed[i] = !stack_is_root(stack) &&
		              (is_timed[stack->parent] || jitdumps[stack->location]);
	}
	count_anew(&splitting);
	numbering_release(&splitting.copies);
	vec_free(&splitting.path);
}
