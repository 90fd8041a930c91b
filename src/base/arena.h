/* Many small allocations that never move and are freed together. All zeros is an empty arena. */
#pragma once

#include "base/types.h"

struct arena {
	struct arena_block *newest;
	u8 *next;
	size_t left;
};

/* Zeroed and aligned for any integer or pointer. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* A copy with a NUL after it. */
char *arena_string(struct arena *arena, struct bytes source) __attribute__((returns_nonnull));
void arena_release(struct arena *arena);
