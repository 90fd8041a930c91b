#include "ingest/location_index.h"

#include <stdatomic.h>

/* Those that need frames, and those that are evidence. Returns their ids here, to be freed. */
static u32 *adopt_locations(struct location_index *index, const struct address_table *table)
{
	u32 *ids = NEW_ARRAY(u32, table->locations.count);

	for (size_t i = 0; i < table->locations.count; i++) {
		const struct code_address *theirs = &table->locations.items[i];

		if (!theirs->is_in_tree && !is_credible_call(theirs))
			continue;
		ids[i] = address_table_add(&index->table, theirs->module, theirs->offset,
		                           theirs->version, theirs->flags);
		index->table.locations.items[ids[i]].is_in_tree |= theirs->is_in_tree;
		index->table.locations.items[ids[i]].is_credible |= theirs->is_credible;
	}
	return ids;
}

static void sort_by_module(struct location_index *index)
{
	const struct code_address *locations = index->table.locations.items;
	size_t count = index->table.locations.count;
	SCOPED(vec) keyed_vec keys = {0};

	for (size_t i = 0; i < count; i++)
		if (locations[i].module != NO_ID)
			vec_push(&keys, (struct keyed){locations[i].offset, i});
	keyed_sort(keys.items, keys.count);
	vec_each(key, &keys)
		key->key = locations[key->value].module;
	keyed_sort(keys.items, keys.count);
	vec_each(key, &keys) {
		struct visited_module *module = &index->modules.items[key->key];

		if (!module->count++)
			module->first = (u32)index->order.count;
		vec_push(&index->order, (u32)key->value);
	}
}

static void fill_offsets(struct location_index *index, const struct visited_module *module)
{
	const struct candidate *files = module->binding->chosen;
	const struct elf_file *elf = files ? candidate_elf(files) : NULL;
	bool trusts_chains = !elf || !elf->arch->chains_are_unreliable;

	for (size_t i = module->first; i < module->first + module->count; i++) {
		const struct code_address *location =
			&index->table.locations.items[index->order.items[i]];
		bool is_trusted = trusts_chains || location->flags & FRAME_UNWOUND;

		index->offsets[i] = (struct sampled_offset){
			location->offset, is_trusted && is_credible_call(location)};
	}
}

void location_index_build(struct location_index *index, const struct counted_stacks *counted,
                          const struct module_table *modules, struct resolver *resolver,
                          const struct module *kernel_image)
{
	*index = (struct location_index){0};
	vec_each(counter, &counted->counters) {
		const struct locator *locator = *counter ? &(*counter)->locator : NULL;

		vec_push(&index->ids, locator ? adopt_locations(index, &locator->table) : NULL);
		index->merges |= locator && locator->merges;
	}
	location_index_bind(index, modules, resolver, kernel_image);
}

void location_index_bind(struct location_index *index, const struct module_table *modules,
                         struct resolver *resolver, const struct module *kernel_image)
{
	vec_extend_to(&index->modules, modules->modules.count);
	sort_by_module(index);
	index->offsets = NEW_ARRAY(struct sampled_offset, index->order.count);
	for (size_t i = 0; i < index->modules.count; i++) {
		struct visited_module *module = &index->modules.items[i];

		if (!module->count)
			continue;
		module->binding = resolver_bind(resolver, modules->modules.items[i], kernel_image);
		fill_offsets(index, module);
	}
}

struct file_check {
	struct location_index *index;
	bool unwound;
	atomic_bool must_read_again;
};

static void check_module(void *context, size_t i)
{
	struct file_check *check = context;
	const struct visited_module *module = &check->index->modules.items[i];
	const struct candidate *before = module->binding ? module->binding->chosen : NULL;

	if (!before)
		return;
	evidence_check(module->binding, check->index->offsets + module->first, module->count);
	if (module->binding->chosen != before &&
	    (before->table ? before->table->kind == KIND_JITDUMP && before->table->jit.has_times
	                   : check->unwound))
		check->must_read_again = true;
}

bool location_index_check_files(struct location_index *index, struct pool *pool, bool unwound)
{
	struct file_check check = {index, unwound, false};

	pool_for_each(pool, index->modules.count, check_module, &check);
	return check.must_read_again;
}

void location_index_release(struct location_index *index)
{
	vec_each(ids, &index->ids)
		free(*ids);
	vec_free(&index->ids);
	vec_free(&index->order);
	vec_free(&index->modules);
	free(index->offsets);
	address_table_release(&index->table);
	*index = (struct location_index){0};
}
