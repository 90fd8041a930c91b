#include "unwind/rule_cache.h"

#include "unwind/cfi.h"

void rule_cache_release(struct rule_cache *cache)
{
	vec_free(&cache->bindings);
	free(cache->rules);
	free(cache->plain_rules);
}

const struct binding *rule_cache_binding(struct rule_cache *cache, const struct module *module)
{
	vec_extend_to(&cache->bindings, (size_t)module->index + 1);
	const struct binding **binding = &cache->bindings.items[module->index];

	if (!*binding)
		*binding = resolver_bind(cache->resolver, module, NULL);
	return *binding;
}

const struct rule *rule_cache_find(struct rule_cache *cache, const struct module *module,
                                   u64 offset)
{
	if (!cache->rules)
		cache->rules = NEW_ARRAY(struct rule_slot, BIT(RULE_CACHE_BITS));
	struct rule_slot *slot = &cache->rules[rule_cache_slot(module, offset)];

	if (slot->module != module || slot->offset != offset)
		*slot = (struct rule_slot){offset, module,
		                           cfi_rule(rule_cache_binding(cache, module), offset)};
	return slot->rule;
}

struct plain_rule rule_cache_fill(struct rule_cache *cache, const struct module *module, u64 offset,
                                  size_t slot)
{
	const struct binding *binding = rule_cache_binding(cache, module);
	const struct elf_file *elf = binding->chosen ? candidate_elf(binding->chosen) : NULL;
	const struct abi *abi = elf ? abi_for_machine(elf->machine) : NULL;
	struct plain_rule rule = {0};

	if (abi && abi->frame_pointer != NO_REGISTER) {
		rule = cfi_plain_rule(binding, abi, offset);
		if (!rule.return_offset)
			rule = plain_rule_of(abi, rule_cache_find(cache, module, offset));
	}
	if (!cache->plain_rules)
		cache->plain_rules = NEW_ARRAY(struct plain_slot, 2 * BIT(RULE_CACHE_BITS));
	if (offset <= UINT32_MAX)
		cache->plain_rules[slot] =
			(struct plain_slot){(u32)offset, module->index + 1, rule};
	return rule;
}
