#include "ingest/location_index.h"

#include <stdatomic.h>

static bool is_call(const struct code_address *location)
{
	return (location->flags & (FRAME_IS_CALLER | FRAME_DOUBTFUL)) == FRAME_IS_CALLER &&
	       location->is_credible;
}

/* Those that need frames, and those that are evidence. Returns their ids here, to be freed. */
static u32 *adopt_locations(struct location_index *locations_seen,
                            const struct address_table *table)
{
	u32 *ids = NEW_ARRAY(u32, table->locations.count);

	for (size_t i = 0; i < table->locations.count; i++) {
		const struct code_address *theirs = &table->locations.items[i];

		if (!theirs->is_in_tree && !is_call(theirs))
			continue;
		ids[i] = address_table_add(&locations_seen->table, theirs->module, theirs->offset,
		                           theirs->version, theirs->flags);
		locations_seen->table.locations.items[ids[i]].is_in_tree |= theirs->is_in_tree;
		locations_seen->table.locations.items[ids[i]].is_credible |= theirs->is_credible;
	}
	return ids;
}

static void sort_by_module(struct location_index *locations_seen)
{
	const struct code_address *locations = locations_seen->table.locations.items;
	size_t count = locations_seen->table.locations.count;
	SCOPED(vec) keyed_vec keys = {0};

	for (size_t i = 0; i < count; i++)
		if (locations[i].module != NO_ID)
			vec_push(&keys, (struct keyed){locations[i].offset, i});
	keyed_sort(keys.items, keys.count);
	vec_each(key, &keys)
		key->key = locations[key->value].module;
	keyed_sort(keys.items, keys.count);
	vec_each(key, &keys) {
		struct visited_module *module = &locations_seen->modules.items[key->key];

		if (!module->count++)
			module->first = (u32)locations_seen->order.count;
		vec_push(&locations_seen->order, (u32)key->value);
	}
}

/* For 32-bit ARM code even an arm64 kernel follows a frame layout that hardly any program has. */
static void fill_sightings(struct location_index *locations_seen,
                           const struct visited_module *module)
{
	const struct candidate *files = module->binding->chosen;
	const struct elf_file *elf = files ? candidate_elf(files) : NULL;
	bool trusts_chains = !elf || elf->machine != EM_ARM;

	for (size_t i = module->first; i < module->first + module->count; i++) {
		const struct code_address *location =
			&locations_seen->table.locations.items[locations_seen->order.items[i]];
		bool is_trusted = trusts_chains || location->flags & FRAME_UNWOUND;

		locations_seen->sightings[i] =
			(struct sighting){location->offset, is_trusted && is_call(location)};
	}
}

void location_index_build(struct location_index *locations_seen, const struct tallies *tallies,
                          const struct module_table *modules, struct resolver *resolver,
                          const struct module *kernel_image)
{
	*locations_seen = (struct location_index){0};
	vec_each(counter, &tallies->all)
		vec_push(&locations_seen->ids,
		         *counter ? adopt_locations(locations_seen, &(*counter)->locator.table)
		                  : NULL);
	vec_extend_to(&locations_seen->modules, modules->modules.count);
	sort_by_module(locations_seen);
	locations_seen->sightings = NEW_ARRAY(struct sighting, locations_seen->order.count);
	for (size_t i = 0; i < locations_seen->modules.count; i++) {
		struct visited_module *module = &locations_seen->modules.items[i];

		if (!module->count)
			continue;
		module->binding = resolver_bind(resolver, modules->modules.items[i], kernel_image);
		fill_sightings(locations_seen, module);
	}
}

struct judging {
	struct location_index *locations_seen;
	bool unwound;
	atomic_bool must_read_again;
};

static void judge_module(void *context, size_t i)
{
	struct judging *judging = context;
	const struct visited_module *module = &judging->locations_seen->modules.items[i];
	const struct candidate *before = module->binding ? module->binding->chosen : NULL;

	if (!before)
		return;
	evidence_judge(module->binding, judging->locations_seen->sightings + module->first,
	               module->count);
	if (module->binding->chosen != before &&
	    (before->table ? before->table->jit.has_times : judging->unwound))
		judging->must_read_again = true;
}

bool location_index_check_files(struct location_index *locations_seen, struct pool *pool,
                                bool unwound)
{
	struct judging judging = {locations_seen, unwound, false};

	pool_for_each(pool, locations_seen->modules.count, judge_module, &judging);
	return judging.must_read_again;
}

void location_index_release(struct location_index *locations_seen)
{
	vec_each(ids, &locations_seen->ids)
		free(*ids);
	vec_free(&locations_seen->ids);
	vec_free(&locations_seen->order);
	vec_free(&locations_seen->modules);
	free(locations_seen->sightings);
	address_table_release(&locations_seen->table);
	*locations_seen = (struct location_index){0};
}
