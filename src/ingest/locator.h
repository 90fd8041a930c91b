/*
 * Turns one worker's addresses into locations. Where several will get the same frames, one
 * represents all, so that trees grow with the functions in a stack, not with their instructions.
 * Until a module is loaded its locations represent themselves, which costs only memory.
 */
#pragma once

#include "ingest/address_table.h"
#include "ingest/preload.h"

#define KNOWN_CALLER_BITS 13

struct module_use {
	const struct preload *preload; /* null until the module is met */
	const struct jit_code *timed_code;
};

/* A frame's scope is its flags and the serial of its space; 0 if that does not fit. */
struct known_caller {
	u64 address;
	u32 scope, representative;
};

struct address_request {
	u64 address, offset;
	u32 scope, module, version, hash;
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
	/* Callers are few and recur, so this stays in the CPU's cache where the table would not. */
	struct known_caller known[1 << KNOWN_CALLER_BITS];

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
                                   const struct walk *walk, u32 count);
/* Of the module, offset and generated function at an address. All workers get the same. */
u32 locator_code_hash(struct locator *locator, const struct sample_context *context, u64 address,
                      u8 flags);
/* The representatives of all that was requested since the last call, in order. */
const u32 *locator_answer(struct locator *locator);
