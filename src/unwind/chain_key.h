/*
 * What decides the walk of a recorded call chain, found without making the walk. Samples seldom
 * have the same leaf and often the same callers, so the two are kept apart.
 */
#pragma once

#include "unwind/walk.h"

struct chain_key {
	u64 callers; /* a fingerprint: if it is equal, two walks differ in their leaves at most */
	u64 leaf;    /* where the walk is expected to start; to be checked once for these callers */
	u8 leaf_flags;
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

/* `seed` must stand for the event and the address spaces. */
static ALWAYS_INLINE struct chain_key chain_key_of(const struct arch *arch,
                                                   const struct sample *sample, u64 seed)
{
	unsigned mode = sample->misc & MISC_MODE_MASK;
	struct chain_key key = {.leaf = sample->ip, .leaf_flags = flags_of_mode(mode)};
	struct cursor chain = cursor_over(sample->chain, sample->swap);
	u64 marker = cursor_u64(&chain), first = cursor_u64(&chain);
	bool starts_plainly = !chain.overrun && first < CHAIN_FIRST_MARKER &&
	                      ((mode == MISC_KERNEL && marker == CHAIN_KERNEL) ||
	                       (mode == MISC_USER && marker == CHAIN_USER));
	/* Repairs of the callers go by the leaf. */
	bool is_repaired = arch->chain_has_stray_entries ||
	                   (sample->misc & MISC_EXACT_IP && first != sample->ip);

	seed += sample->misc & (MISC_MODE_MASK | MISC_EXACT_IP);
	if (starts_plainly && !is_repaired) {
		key.leaf = first;
		key.callers = fingerprint_of_entries(seed, (struct bytes){chain.at, chain.left});
	} else {
		key.callers =
			fingerprint_of_entries(extend_fingerprint(seed, sample->ip), sample->chain);
	}
	return key;
}
