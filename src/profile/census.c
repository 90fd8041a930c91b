#include "profile/census.h"

#include <stdatomic.h>

static bool is_call(const struct location *location)
{
	return (location->flags & (FRAME_IS_CALLER | FRAME_DOUBTFUL)) == FRAME_IS_CALLER &&
	       location->is_credible;
}

/* Those that need frames, and those that are evidence. Returns their ids here, to be freed. */
static u32 *adopt_locations(struct census *census, const struct location_table *table)
{
	u32 *ids = NEW_ARRAY(u32, table->locations.count);

	for (size_t i = 0; i < table->locations.count; i++) {
		const struct location *theirs = &table->locations.items[i];

		if (!theirs->is_in_tree && !is_call(theirs))
			continue;
		ids[i] = location_table_add(&census->table, theirs->module, theirs->offset,
		                            theirs->version, theirs->flags);
		census->table.locations.items[ids[i]].is_in_tree |= theirs->is_in_tree;
		census->table.locations.items[ids[i]].is_credible |= theirs->is_credible;
	}
	return ids;
}

static void sort_by_module(struct census *census)
{
	const struct location *locations = census->table.locations.items;
	size_t count = census->table.locations.count;
	SCOPED(vec) keyed_vec keys = {0};

	for (size_t i = 0; i < count; i++)
		if (locations[i].module != NO_ID)
			vec_push(&keys, (struct keyed){locations[i].offset, i});
	keyed_sort(keys.items, keys.count);
	vec_each(key, &keys)
		key->key = locations[key->value].module;
	keyed_sort(keys.items, keys.count);
	vec_each(key, &keys) {
		struct visited_module *module = &census->modules.items[key->key];

		if (!module->count++)
			module->first = (u32)census->order.count;
		vec_push(&census->order, (u32)key->value);
	}
}

/* For 32-bit ARM code even an arm64 kernel follows a frame layout that hardly any program has. */
static void fill_sightings(struct census *census, const struct visited_module *module)
{
	const struct candidate *files = module->binding->chosen;
	const struct elf_file *elf = files ? candidate_elf(files) : NULL;
	bool trusts_chains = !elf || elf->machine != EM_ARM;

	for (size_t i = module->first; i < module->first + module->count; i++) {
		const struct location *location =
			&census->table.locations.items[census->order.items[i]];
		bool is_trusted = trusts_chains || location->flags & FRAME_UNWOUND;

		census->sightings[i] =
			(struct sighting){location->offset, is_trusted && is_call(location)};
	}
}

void census_take(struct census *census, const struct tallies *tallies,
                 const struct module_table *modules, struct resolver *resolver,
                 const struct module *kernel_image)
{
	*census = (struct census){0};
	vec_each(tally, &tallies->all)
		vec_push(&census->ids,
		         *tally ? adopt_locations(census, &(*tally)->locator.table) : NULL);
	vec_extend_to(&census->modules, modules->modules.count);
	sort_by_module(census);
	census->sightings = NEW_ARRAY(struct sighting, census->order.count);
	for (size_t i = 0; i < census->modules.count; i++) {
		struct visited_module *module = &census->modules.items[i];

		if (!module->count)
			continue;
		module->binding = resolver_bind(resolver, modules->modules.items[i], kernel_image);
		fill_sightings(census, module);
	}
}

struct judging {
	struct census *census;
	bool unwound;
	atomic_bool must_read_again;
};

static void judge_module(void *context, size_t i)
{
	struct judging *judging = context;
	const struct visited_module *module = &judging->census->modules.items[i];
	const struct candidate *before = module->binding ? module->binding->chosen : NULL;

	if (!before)
		return;
	evidence_judge(module->binding, judging->census->sightings + module->first, module->count);
	if (module->binding->chosen != before &&
	    (before->table ? before->table->jit.has_times : judging->unwound))
		judging->must_read_again = true;
}

bool census_judge(struct census *census, struct pool *pool, bool unwound)
{
	struct judging judging = {census, unwound, false};

	pool_for_each(pool, census->modules.count, judge_module, &judging);
	return judging.must_read_again;
}

void census_release(struct census *census)
{
	vec_each(ids, &census->ids)
		free(*ids);
	vec_free(&census->ids);
	vec_free(&census->order);
	vec_free(&census->modules);
	free(census->sightings);
	location_table_release(&census->table);
	*census = (struct census){0};
}
