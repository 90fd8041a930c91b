/*
 * Allocation that cannot fail. No size in a file is trusted for an allocation, so running out of
 * memory is a fault of the machine, and the one error that ends the process outside cli/.
 */
#pragma once

#include <stdlib.h>

#include "base/types.h"

#ifdef WITH_SANITIZERS
#define HAS_SANITIZERS true
#else
#define HAS_SANITIZERS false
#endif

/* Once, before there are threads. */
void alloc_tune(void);
/* In each further thread, before it allocates. */
void alloc_tune_thread(void);
_Noreturn void out_of_memory(void);

void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *string_copy(struct bytes source) __attribute__((returns_nonnull));
PRINTF_LIKE(1) char *string_format(const char *format, ...) __attribute__((returns_nonnull));

#define NEW(type) ((type *)alloc_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)alloc_zeroed(count, sizeof(type)))

/* For SCOPED(memory) on a pointer of any type. */
static inline void memory_release(void *pointer_address)
{
	void *pointer;

	memcpy(&pointer, pointer_address, sizeof(pointer));
	free(pointer);
}
