/* Generated code by address and time, from a perf map or a jitdump. Names point into the file. */
#pragma once

#include "base/error.h"
#include "base/sort.h"

/* An index plus one always fits 27 bits, with a value to spare for "none". */
#define JIT_MOST_FUNCTIONS ((1U << 27) - 2)

#define JIT_PAGE_BITS 12

struct jit_function {
	u64 start, size;
	u64 time; /* when it appeared; 0 in a perf map, where only the order of lines tells */
	struct bytes name;
	u32 eh_frame; /* an index into `eh_frames` plus one; 0 if it has no unwind record */
};

struct jit_code {
	VEC(struct jit_function) functions; /* oldest first */
	keyed_vec by_page; /* each function under every page that it touches, oldest first */
	/*
	 * A page with too many functions to go through is not in `by_page`. They are cut into
	 * aligned blocks instead, and by_block[n] has those of 2^n bytes by their number, oldest
	 * first.
	 */
	keyed_vec by_block[JIT_PAGE_BITS + 1];
	VEC(struct bytes) eh_frames;
	bool swap;          /* a jitdump's byte order is not this machine's */
	bool counts_cycles; /* its times are the CPU's counter rather than a clock */
	bool has_times;
	struct error damage; /* empty unless part of the file could not be read */
};

/* Both need jit_code_release() even if they fail. */
bool jit_parse_map(struct bytes text, struct jit_code *code, struct error *error);
bool jit_parse_dump(struct bytes dump, struct jit_code *code, struct error *error);
void jit_code_release(struct jit_code *code);

/* The newest function at the address that is no newer than `time`: an index, or NO_ID. */
u32 jit_find(const struct jit_code *code, u64 address, u64 time);
