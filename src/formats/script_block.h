/* Scans one block of perf script text, on any thread, into samples that are told apart by keys. */
#pragma once

#include "formats/keyed_stacks.h"
#include "formats/script_scanner.h"
#include "model/request.h"

struct keyed_sample {
	u64 header_key; /* of its thread, CPU and event */
	u64 time, weight;
	u32 offset; /* of its first line in the block */
	/* Each is a location, whose `first` and `size` count the frames of the script_sample. */
	u32 first_frame, frame_count;
	u16 content; /* HAS_ADDRESSES and HAS_LINES, if its frames have them */
	bool has_call_chain;
	bool is_flat; /* perf has padded its comm, as it does only where it prints no chains */
};

/* All zeros is an empty block. */
struct script_block {
	struct bytes text;
	VEC(struct keyed_sample) samples;
	keyed_frame_vec frames;
	struct script_scanner scanner; /* at the end, with its counts */
};

/* The frames that one thread has parsed lately. All zeros is an empty cache. */
struct frame_cache {
	struct parsed_frame *frames;
	struct known_callers *callers;
	size_t mask;
};

/* The results must be added in the order of their numbers, and none may be left out. */
void script_block_scan(struct script_block *block, struct bytes text, u64 number,
                       struct script_layout layout, const struct request *request,
                       struct frame_cache *cache);
void script_block_release(struct script_block *block);
void frame_cache_release(struct frame_cache *cache);
