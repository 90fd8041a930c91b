#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)(2 * MIB))
#define LARGEST_COPIED (16 * MIB)
/* Rounding sizes up would hide overruns from a sanitizer. */
#define SMALLEST_HUGE (HAS_SANITIZERS ? SIZE_MAX : HUGE_PAGE)

void out_of_memory(void)
{
	fputs("coldflame: out of memory\n", stderr);
	_exit(1);
}

/*
 * A thread's own heap grows by a system call for every few pages, and what is freed there is of no
 * use to the later phases. Workers allocate too seldom to contend for a single heap.
 */
void alloc_tune(void)
{
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TOP_PAD, (int)MIB);
	mallopt(M_MMAP_THRESHOLD, (int)(32 * MIB));
	mallopt(M_TRIM_THRESHOLD, (int)(64 * MIB));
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

/* Large tables are touched all over; small pages would cost a fault and a TLB miss each. */
static void *alloc_huge_pages(size_t size)
{
	size_t rounded = (size + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
	void *memory = checked(aligned_alloc(HUGE_PAGE, rounded));

	madvise(memory, rounded, MADV_HUGEPAGE);
	return memory;
}

/*
 * calloc() leaves fresh pages alone. One that is read first then faults twice, and the second fault
 * interrupts every other thread. The compiler would turn a memset() back into calloc().
 */
void *alloc_zeroed(size_t count, size_t size)
{
	size_t total = total_size(count, size);
	void *memory = total < SMALLEST_HUGE ? checked(malloc(total)) : alloc_huge_pages(total);

	explicit_bzero(memory, total);
	return memory;
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
	size_t total = total_size(count, size), old = malloc_usable_size(memory);

	/* The largest are moved by remapping, which needs no room for two copies. */
	if (total < SMALLEST_HUGE || old >= LARGEST_COPIED)
		return checked(realloc(memory, total));
	if (total <= old)
		return memory;
	void *larger = alloc_huge_pages(total);

	if (memory)
		memcpy(larger, memory, old);
	free(memory);
	return larger;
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
