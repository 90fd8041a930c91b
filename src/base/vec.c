#include "base/vec.h"

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	*capacity = MAX(needed, 2 * *capacity + 8);
	return alloc_resize(items, *capacity, item_size);
}
