#include "profile/census.h"

#include <stdatomic.h>

typedef VEC(bool) flag_vec;

/* A chain that has passed through an unmapped address is junk from there up. */
static void mark_credible(const struct tally *tally, const u32 *ids, flag_vec *credible)
{
	const struct tree *tree = &tally->tree;
	SCOPED(memory) bool *reached = NEW_ARRAY(bool, tree->nodes.count);

	for (size_t i = tree->nodes.count; i-- > 1;) {
		struct node node = tree->nodes.items[i];

		if (node.parent == ROOT || !(reached[i] || tree->own.items[i].samples))
			continue;
		const struct location *location = &tally->table.locations.items[node.item];

		credible->items[ids[node.item]] = true;
		reached[node.parent] |=
			location->module != NO_ID || location->flags & FRAME_IN_KERNEL;
	}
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

void census_take(struct census *census, const struct tallies *tallies,
                 const struct module_table *modules, struct resolver *resolver,
                 const struct module *kernel_image)
{
	SCOPED(vec) flag_vec credible = {0};

	*census = (struct census){0};
	vec_each(entry, &tallies->all) {
		const struct tally *tally = *entry;
		u32 *ids = tally ? NEW_ARRAY(u32, tally->table.locations.count) : NULL;

		vec_push(&census->ids, ids);
		if (!tally)
			continue;
		for (size_t i = 0; i < tally->table.locations.count; i++)
			ids[i] =
				location_table_add(&census->table, tally->table.locations.items[i]);
		vec_extend_to(&credible, census->table.locations.count);
		mark_credible(tally, ids, &credible);
	}
	vec_extend_to(&census->modules, modules->modules.count);
	sort_by_module(census);
	census->sightings = NEW_ARRAY(struct sighting, census->order.count);
	for (size_t i = 0; i < census->order.count && credible.items; i++) {
		const struct location *location =
			&census->table.locations.items[census->order.items[i]];
		bool is_call =
			(location->flags & (FRAME_IS_CALLER | FRAME_DOUBTFUL)) == FRAME_IS_CALLER;

		census->sightings[i] = (struct sighting){
			location->offset, is_call && credible.items[census->order.items[i]]};
	}
	for (size_t i = 0; i < census->modules.count; i++)
		if (census->modules.items[i].count)
			census->modules.items[i].binding =
				resolver_bind(resolver, modules->modules.items[i], kernel_image);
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
