/* The rules that one thread has used of late. */
#pragma once

#include "symbols/resolver.h"
#include "unwind/plain_rule.h"

#define RULE_CACHE_BITS 14

struct rule_cache {
	struct resolver *resolver;
	VEC(const struct binding *) bindings; /* by the module's index */
	struct rule_slot {
		u64 offset;
		const struct module *module;
		const struct rule *rule;
	} * rules;
	/* Those of callers, then those of leaves, which seldom recur and would push them out. */
	struct plain_slot {
		u32 offset, module_plus_one;
		struct plain_rule rule;
	} * plain_rules;
};

void rule_cache_release(struct rule_cache *cache);

const struct binding *rule_cache_binding(struct rule_cache *cache, const struct module *module);
/* Never null. */
const struct rule *rule_cache_find(struct rule_cache *cache, const struct module *module,
                                   u64 offset);
struct plain_rule rule_cache_fill(struct rule_cache *cache, const struct module *module, u64 offset,
                                  size_t slot);

static inline size_t rule_cache_slot(const struct module *module, u64 offset)
{
	return (offset + ((u64)module->index << 28)) * 0x9e3779b97f4a7c15 >> (64 - RULE_CACHE_BITS);
}

static ALWAYS_INLINE struct plain_rule rule_cache_find_plain(struct rule_cache *cache,
                                                             const struct module *module,
                                                             u64 offset, bool is_leaf)
{
	size_t slot = rule_cache_slot(module, offset) + ((size_t)is_leaf << RULE_CACHE_BITS);

	if (cache->plain_rules && cache->plain_rules[slot].offset == offset &&
	    cache->plain_rules[slot].module_plus_one == module->index + 1)
		return cache->plain_rules[slot].rule;
	return rule_cache_fill(cache, module, offset, slot);
}

static inline void rule_cache_prefetch_leaf(const struct rule_cache *cache,
                                            const struct module *module, u64 offset)
{
	if (cache->plain_rules)
		__builtin_prefetch(&cache->plain_rules[rule_cache_slot(module, offset) +
		                                       BIT(RULE_CACHE_BITS)]);
}
