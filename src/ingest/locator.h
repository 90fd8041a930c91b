/*
 * Turns one worker's addresses into locations. Where several will get the same frames, one
 * represents all, so that trees grow with the functions in a stack, not with their instructions.
 * Until a module is loaded its locations represent themselves, which costs only memory.
 */
#pragma once

#include "ingest/address_table.h"
#include "ingest/fingerprint_cache.h"
#include "ingest/preload.h"

/* The recorded mapping ends with the kernel's text, but the idle loop is called from beyond it. */
#define KERNEL_IMAGE_REACH (128 * MIB)

struct module_use {
	const struct preload *preload; /* null until the module is met */
	const struct jit_code *timed_code;
};

struct address_request {
	u64 key, offset;
	u32 module, version;
	u32 answer; /* its index in `answers` */
	u8 flags;
	bool is_credible;
};

struct locator {
	const struct capture *capture;
	struct preloader *preloader;
	bool merges, keeps_unwind_ranges;
	struct address_table table;
	VEC(struct module_use) modules; /* by the module's index */
	struct space_cache spaces;
	struct fingerprint_cache known; /* representatives, by key_of_place() */

	VEC(struct address_request) requests;
	id_vec answers;
	keyed_vec undecided; /* a signature, and an index in `answers` */
	struct numbering signatures;
	id_vec location_of_signature;
	source_frame_vec source_frames;
};

/* The locator must be all zeros. */
void locator_init(struct locator *locator, const struct capture *capture,
                  struct preloader *preloader, const struct ingest_options *options);
/* Leaves only the table's locations, which the caller is to release. */
void locator_finish(struct locator *locator);

/* Notable frames of a stack, counted from its leaf. NO_ID where there is no such frame. */
struct chain_facts {
	u32 first_unmapped; /* the frames behind it are junk */
	u32 last_timed;     /* its address may mean something else in the next sample */
};

/* Requests `count` frames from the leaf. Lookups are batched to overlap their cache misses. */
struct chain_facts locator_request(struct locator *locator, const struct sample_context *context,
                                   const u64 *addresses, const u8 *flags, u32 count);
/* Of the module, offset and generated function at an address. All workers get the same. */
u32 locator_code_hash(struct locator *locator, const struct sample_context *context, u64 address,
                      u8 flags);
/* The representatives of all that was requested since the last call, in order. */
const u32 *locator_answer(struct locator *locator);

/* An address as it is in every process that maps its module. */
struct code_place {
	const struct module *module; /* null if nothing is mapped there */
	u64 offset;
};

static ALWAYS_INLINE struct code_place
locator_place(struct locator *locator, const struct sample_context *context, u64 address, u8 flags)
{
	const struct space *space = flags & FRAME_IN_KERNEL ? context->kernel : context->user;
	const struct mapping *mapping =
		space_cache_find(&locator->spaces, flags & FRAME_FOREIGN ? NULL : space, address);
	const struct module *image = context->kernel_image;

	if (mapping->module)
		return (struct code_place){mapping->module, address + mapping->bias};
	if (flags & FRAME_IN_KERNEL && image && address - image->start < KERNEL_IMAGE_REACH)
		return (struct code_place){image, address + mapping->bias};
	/* Junk takes every value, and one [unknown] shows it all. */
	return (struct code_place){NULL, locator->merges ? 0 : address};
}

/* A fingerprint of all that a request would tell the table. */
static inline u64 key_of_place(struct code_place place, u8 flags, bool is_credible)
{
	u64 scope = (u64)(uintptr_t)place.module << (FRAME_FLAG_BITS + 1) | (u64)flags << 1 |
	            is_credible;

	return extend_fingerprint((scope + 1) * 0xbf58476d1ce4e5b9, place.offset);
}
