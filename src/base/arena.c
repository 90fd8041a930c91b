#include "base/arena.h"

#include "base/alloc.h"

struct arena_block {
	struct arena_block *older;
	u64 size;
	u8 memory[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (!arena->newest || size > arena->left) {
		size_t usual = arena->newest ? MIN(2 * arena->newest->size, 256 * KIB) : KIB;
		size_t capacity = MAX(size, usual);
		struct arena_block *block = alloc_zeroed(1, sizeof(*block) + capacity);

		block->older = arena->newest;
		block->size = capacity;
		*arena = (struct arena){block, block->memory, capacity};
	}
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

char *arena_string(struct arena *arena, struct bytes source)
{
	char *copy = arena_alloc(arena, source.size + 1);

	if (source.size)
		memcpy(copy, source.data, source.size);
	return copy;
}

void arena_release(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
	*arena = (struct arena){0};
}
