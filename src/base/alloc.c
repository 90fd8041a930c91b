#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)

void out_of_memory(void)
{
	fputs("coldflame: out of memory\n", stderr);
	_exit(1);
}

/* Large tables are touched all over; small pages would cost a fault and a TLB miss each. */
static void *prefer_huge_pages(void *memory, size_t size)
{
	if (!memory)
		out_of_memory();
	if (size >= 2 * HUGE_PAGE) {
		size_t lead = (uintptr_t)memory & (size_t)(getpagesize() - 1);

		madvise((char *)memory - lead, size + lead, MADV_HUGEPAGE);
	}
	return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
	return prefer_huge_pages(calloc(MAX(count, 1), MAX(size, 1)), count * size);
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
	return prefer_huge_pages(reallocarray(memory, MAX(count, 1), MAX(size, 1)), count * size);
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
