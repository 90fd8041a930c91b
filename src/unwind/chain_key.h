/*
 * What decides the walk of a recorded call chain, found without making the walk. Samples seldom
 * have the same leaf and often the same callers, so the two are kept apart.
 */
#pragma once

#include "unwind/walk.h"

/* With more, it takes too long to find the mapping of each. */
#define MOST_PORTABLE_ENTRIES 8

struct chain_key {
	u64 callers; /* a fingerprint: if it is equal, two walks differ in their leaves at most */
	u64 leaf;    /* where the walk is expected to start; to be checked once for these callers */
	u8 leaf_flags;
};

/* What a run of samples have in common. */
struct chain_scope {
	const struct arch *arch;
	struct space_cache *spaces;
	const struct space *user;
	bool merges_unmapped; /* all such addresses give the same frame */
	u64 seed;             /* a fingerprint of all else that decides their walks */
	u64 user_seed;        /* one of their user space */
};

/* As extend_fingerprint(), for two words at the cost of one. */
static inline u64 extend_with_pair(u64 fingerprint, const u8 *pair)
{
	u64 first = load_u64(pair, false), second = load_u64(pair + sizeof(u64), false);

#ifdef __SIZEOF_INT128__
	__uint128_t product = (__uint128_t)(fingerprint ^ first) * (second ^ 0xd6e8feb86659fd93);

	return (u64)product ^ (u64)(product >> 64);
#else
	return extend_fingerprint(extend_fingerprint(fingerprint, first), second);
#endif
}

/* In two lanes, since each step waits for the one before. The last step may overlap another. */
static inline u64 fingerprint_of_entries(u64 seed, struct bytes entries)
{
	const size_t pair = 2 * sizeof(u64);
	u64 even = extend_fingerprint(seed, entries.size), odd = ~even * 0x9e3779b97f4a7c15;

	if (entries.size < 2 * pair) {
		for (size_t at = 0; at < entries.size; at += sizeof(u64))
			even = extend_fingerprint(even, load_u64(entries.data + at, false));
		return even;
	}
	const u8 *last = entries.data + entries.size - 2 * pair;

	for (const u8 *at = entries.data; at < last; at += 2 * pair) {
		even = extend_with_pair(even, at);
		odd = extend_with_pair(odd, at + pair);
	}
	return extend_fingerprint(extend_with_pair(even, last), 0) +
	       extend_with_pair(odd, last + pair);
}

static inline u8 flags_of_mode(unsigned mode)
{
	if (mode == MISC_KERNEL || mode == MISC_GUEST_KERNEL)
		return FRAME_IN_KERNEL;
	return mode == MISC_USER ? 0 : FRAME_FOREIGN;
}

/* False if more than its chain and its address spaces decide a sample's walk. */
static inline bool has_chain_key(const struct event *event)
{
	return !(event->sample_type & (SAMPLE_REGS_USER | SAMPLE_BRANCH_STACK));
}

/* The entries after the first marker; SIZE_MAX if that is not the user's. */
static inline size_t count_user_entries(struct bytes entries, bool swap)
{
	for (size_t at = 0; at < entries.size; at += sizeof(u64)) {
		u64 entry = load_u64(entries.data + at, swap);

		if (entry >= CHAIN_FIRST_MARKER)
			return entry == CHAIN_USER ? (entries.size - at) / sizeof(u64) - 1
			                           : SIZE_MAX;
	}
	return 0;
}

/* Stands for the same offset of the same module in every process. */
static inline u64 extend_with_user_entry(u64 fingerprint, const struct chain_scope *scope,
                                         u64 entry)
{
	const struct mapping *mapping = space_cache_find(scope->spaces, scope->user, entry);

	/* Its frame may be up to two bytes before it, and so in another mapping. */
	if (entry - mapping->start < 2)
		return extend_fingerprint(fingerprint ^ scope->user_seed, entry);
	if (!mapping->module)
		return extend_fingerprint(~fingerprint, scope->merges_unmapped ? 0 : entry);
	return extend_fingerprint(extend_fingerprint(fingerprint, (uintptr_t)mapping->module),
	                          entry + mapping->bias);
}

/*
 * Short-lived processes each have an address space of their own, and mostly short user chains.
 * Those get a fingerprint that is the same in all of them.
 */
static ALWAYS_INLINE u64 fingerprint_of_callers(const struct chain_scope *scope, u64 seed,
                                                const struct sample *sample, struct bytes callers)
{
	size_t user_count = callers.size / sizeof(u64);

	if ((sample->misc & MISC_MODE_MASK) == MISC_KERNEL)
		user_count = count_user_entries(callers, sample->swap);
	if (user_count > MOST_PORTABLE_ENTRIES || sample->misc & MISC_EXACT_IP)
		return fingerprint_of_entries(seed ^ scope->user_seed, callers);
	size_t kernel_bytes = callers.size - user_count * sizeof(u64);
	u64 fingerprint = fingerprint_of_entries(seed, (struct bytes){callers.data, kernel_bytes});

	for (size_t at = kernel_bytes; at < callers.size; at += sizeof(u64)) {
		u64 entry = load_u64(callers.data + at, sample->swap);

		if (entry >= CHAIN_FIRST_MARKER)
			return fingerprint_of_entries(seed ^ scope->user_seed, callers);
		fingerprint = extend_with_user_entry(fingerprint, scope, entry);
	}
	return fingerprint;
}

static ALWAYS_INLINE struct chain_key chain_key_of(const struct chain_scope *scope,
                                                   const struct sample *sample)
{
	unsigned mode = sample->misc & MISC_MODE_MASK;
	struct chain_key key = {.leaf = sample->ip, .leaf_flags = flags_of_mode(mode)};
	struct cursor chain = cursor_over(sample->chain, sample->swap);
	u64 marker = cursor_u64(&chain), first = cursor_u64(&chain);
	bool starts_plainly = !chain.overrun && first < CHAIN_FIRST_MARKER &&
	                      ((mode == MISC_KERNEL && marker == CHAIN_KERNEL) ||
	                       (mode == MISC_USER && marker == CHAIN_USER));
	/* Repairs of the callers go by the leaf. */
	bool is_repaired = scope->arch->chain_has_stray_entries ||
	                   (sample->misc & MISC_EXACT_IP && first != sample->ip);
	u64 seed = scope->seed + (sample->misc & (MISC_MODE_MASK | MISC_EXACT_IP));

	if (starts_plainly && !is_repaired) {
		key.leaf = first;
		key.callers = fingerprint_of_callers(scope, seed, sample,
		                                     (struct bytes){chain.at, chain.left});
	} else {
		key.callers = fingerprint_of_entries(
			extend_fingerprint(extend_fingerprint(seed, scope->user_seed), sample->ip),
			sample->chain);
	}
	return key;
}
