/* The unwind rules that one thread has used recently. */
#pragma once

#include "symbols/resolver.h"
#include "unwind/plain_rule.h"

#define RULE_SLOT_BITS 14
/* Plain rules are kept by the rows of each block of code, since a sampled address seldom recurs. */
#define RULE_BLOCK_BYTES 256
#define RULE_SET_BITS 13
#define RULE_SET_SIZE 4

/* One line of the CPU's cache, newest first. */
struct rule_set {
	struct kept_row {
		u32 offset;
		u16 size;
		u16 module;
		struct plain_rule rule;
	} rows[RULE_SET_SIZE];
};

struct rule_cache {
	struct resolver *resolver;
	const struct module *kernel_image; /* its build says whether this machine's vdso will do */
	VEC(const struct binding *) bindings; /* by the module's index */
	struct rule_slot {
		u64 offset;
		const struct module *module;
		const struct rule *rule;
	} * rules;
	struct rule_set *sets;
	void *memory_of_sets;
};

void rule_cache_release(struct rule_cache *cache);

const struct binding *rule_cache_binding(struct rule_cache *cache, const struct module *module);
/* Never null. */
const struct rule *rule_cache_find(struct rule_cache *cache, const struct module *module,
                                   u64 offset);
struct plain_rule rule_cache_fill(struct rule_cache *cache, const struct module *module,
                                  u64 offset);

static inline size_t rule_hash(const struct module *module, u64 key, unsigned bits)
{
	return (key + ((u64)module->index << 28)) * 0x9e3779b97f4a7c15 >> (64 - bits);
}

static inline size_t rule_set_number(const struct module *module, u64 offset)
{
	return rule_hash(module, offset / RULE_BLOCK_BYTES, RULE_SET_BITS);
}

/* Null until a rule has been kept. */
static inline struct rule_set *rule_cache_set(const struct rule_cache *cache,
                                              const struct module *module, u64 offset)
{
	return cache->sets ? &cache->sets[rule_set_number(module, offset)] : NULL;
}

static ALWAYS_INLINE struct plain_rule
rule_cache_find_plain(struct rule_cache *cache, const struct module *module, u64 offset)
{
	const struct rule_set *set = rule_cache_set(cache, module, offset);
	unsigned matches = 0;

	if (!set)
		return rule_cache_fill(cache, module, offset);
		/* Which row it is cannot be predicted, so this avoids branches. */
#pragma GCC unroll 4
	for (unsigned i = 0; i < RULE_SET_SIZE; i++)
		matches |= (unsigned)((offset - set->rows[i].offset < set->rows[i].size) &
		                      (set->rows[i].module == module->index))
		           << i;
	if (!matches)
		return rule_cache_fill(cache, module, offset);
	return set->rows[__builtin_ctz(matches)].rule;
}
