#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)(2 * MIB))
/* Only what is touched of a heap takes memory. */
#define HEAP_GROWTH (128 * MIB)
/* With 64-bit glibc, the size and alignment of each heap but the main one. */
#define THREAD_HEAP_SIZE (64 * MIB)
/* What is freed in one heap is of no use to the others, so further threads share these. */
#define MOST_HEAPS 4

void out_of_memory(void)
{
	fputs("coldflame: out of memory\n", stderr);
	_exit(1);
}

static void advise_huge_pages(void *memory, size_t size)
{
	size_t lead = (uintptr_t)memory % (size_t)getpagesize();

	madvise((u8 *)memory - lead, lead + size, MADV_HUGEPAGE);
}

/*
 * Faulting memory in by small pages costs five times as much. Each heap is grown at once and
 * advised as a whole, so that small and large blocks share huge pages and none stays mostly empty.
 */
void alloc_tune_thread(void)
{
	if (HAS_SANITIZERS)
		return;
	u8 *block = malloc(MIB);
	uintptr_t address = (uintptr_t)block, end_of_main_heap = (uintptr_t)sbrk(0);

	if (block && address < end_of_main_heap)
		advise_huge_pages(block, end_of_main_heap - address);
	else if (block)
		advise_huge_pages(block, THREAD_HEAP_SIZE - address % THREAD_HEAP_SIZE);
	free(block);
}

void alloc_tune(void)
{
	struct rlimit limit;
	bool has_address_space = sizeof(void *) == sizeof(u64) &&
	                         getrlimit(RLIMIT_AS, &limit) == 0 &&
	                         limit.rlim_cur == RLIM_INFINITY;

	mallopt(M_ARENA_MAX, has_address_space ? MOST_HEAPS : 1);
	mallopt(M_TOP_PAD, (int)(has_address_space ? HEAP_GROWTH : MIB));
	mallopt(M_MMAP_THRESHOLD, (int)(32 * MIB));
	mallopt(M_TRIM_THRESHOLD, (int)(2 * HEAP_GROWTH));
	alloc_tune_thread();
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

/* For those beyond the advised heaps. Large tables are touched all over, and would miss the TLB. */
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
