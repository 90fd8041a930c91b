#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)(2 * MIB))
/* Most runs need no more. Only what is touched of it takes memory. */
#define FIRST_HEAP_SIZE (128 * MIB)

void out_of_memory(void)
{
	fputs("coldflame: out of memory\n", stderr);
	_exit(1);
}

static void advise_huge_pages(void *memory, size_t size)
{
	size_t lead = (uintptr_t)memory & (size_t)(getpagesize() - 1);

	madvise((u8 *)memory - lead, lead + size, MADV_HUGEPAGE);
}

/*
 * Faulting memory in by small pages costs five times as much. The heap is grown once and advised as
 * a whole, so that small and large blocks share huge pages and none stays mostly empty.
 */
static void reserve_heap(void)
{
	u8 *start = sbrk(0);

	mallopt(M_TOP_PAD, (int)FIRST_HEAP_SIZE);
	/* Volatile, or the compiler would drop both calls. */
	void *volatile block = malloc(MIB);

	free(block);
	advise_huge_pages(start, (size_t)((u8 *)sbrk(0) - start));
}

/*
 * A thread's own heap grows by a system call for every few pages, and what is freed there is of no
 * use to the later phases. Workers allocate too seldom to contend for a single heap.
 */
void alloc_tune(void)
{
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, (int)(32 * MIB));
	mallopt(M_TRIM_THRESHOLD, (int)(2 * FIRST_HEAP_SIZE));
	reserve_heap();
	mallopt(M_TOP_PAD, (int)MIB);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

static size_t total_size(size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
		out_of_memory();
	return MAX(total, 1);
}

/* For those beyond the reserved heap. Large tables are touched all over, and would miss the TLB. */
static void *advised_if_large(void *memory, size_t size)
{
	if (size >= HUGE_PAGE)
		advise_huge_pages(memory, malloc_usable_size(memory));
	return memory;
}

/*
 * calloc() leaves fresh pages alone. One that is read first then faults twice, and the second fault
 * interrupts every other thread. The compiler would turn a memset() back into calloc().
 */
void *alloc_zeroed(size_t count, size_t size)
{
	size_t total = total_size(count, size);
	void *memory = advised_if_large(checked(malloc(total)), total);

	explicit_bzero(memory, total);
	return memory;
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
	size_t total = total_size(count, size);

	return advised_if_large(checked(realloc(memory, total)), total);
}

char *string_copy(struct bytes source)
{
	char *copy = alloc_zeroed(source.size + 1, 1);

	if (source.size)
		memcpy(copy, source.data, source.size);
	return copy;
}

char *string_format(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	int length = vasprintf(&string, format, arguments);
	va_end(arguments);
	if (length < 0)
		out_of_memory();
	return string;
}
