#include "unwind/rule_cache.h"

#include "unwind/cfi.h"

void rule_cache_release(struct rule_cache *cache)
{
	vec_free(&cache->bindings);
	free(cache->rules);
	free(cache->memory_of_sets);
}

const struct binding *rule_cache_binding(struct rule_cache *cache, const struct module *module)
{
	vec_extend_to(&cache->bindings, (size_t)module->index + 1);
	const struct binding **binding = &cache->bindings.items[module->index];

	if (!*binding)
		*binding = resolver_bind(cache->resolver, module, cache->kernel_image);
	return *binding;
}

const struct rule *rule_cache_find(struct rule_cache *cache, const struct module *module,
                                   u64 offset)
{
	if (!cache->rules)
		cache->rules = NEW_ARRAY(struct rule_slot, BIT(RULE_SLOT_BITS));
	struct rule_slot *slot = &cache->rules[rule_hash(module, offset, RULE_SLOT_BITS)];

	if (slot->module != module || slot->offset != offset)
		*slot = (struct rule_slot){offset, module,
		                           cfi_rule(rule_cache_binding(cache, module), offset)};
	return slot->rule;
}

static void keep(struct rule_cache *cache, const struct module *module, u64 offset,
                 struct plain_row row)
{
	u64 into = offset % RULE_BLOCK_BYTES, before = MIN(row.before, into),
	    after = MIN(row.after, RULE_BLOCK_BYTES - 1 - into);

	if (offset > UINT32_MAX || module->index > UINT16_MAX)
		return;
	if (!cache->sets) {
		u8 *memory = cache->memory_of_sets =
			NEW_ARRAY(struct rule_set, BIT(RULE_SET_BITS) + 1);

		cache->sets = (struct rule_set *)(memory + -(uintptr_t)memory % CACHE_LINE);
	}
	struct kept_row *rows = cache->sets[rule_set_number(module, offset)].rows;

	memmove(rows + 1, rows, (RULE_SET_SIZE - 1) * sizeof(*rows));
	rows[0] = (struct kept_row){(u32)(offset - before), (u16)(before + 1 + after),
	                            (u16)module->index, row.rule};
}

struct plain_rule rule_cache_fill(struct rule_cache *cache, const struct module *module, u64 offset)
{
	const struct binding *binding = rule_cache_binding(cache, module);
	const struct elf_file *elf = binding->chosen ? candidate_elf(binding->chosen) : NULL;
	const struct arch *arch = elf ? elf->arch : &arch_unknown;
	struct plain_row row = {0};

	if (!arch_has_frame_records(arch))
		return row.rule;
	row = cfi_plain_row(binding, arch, offset);
	if (!row.rule.return_offset)
		row = (struct plain_row){
			plain_rule_of(arch, rule_cache_find(cache, module, offset))};
	keep(cache, module, offset, row);
	return row.rule;
}
