#include "perfdata/memory_access.h"

/* Places in union perf_mem_data_src, which as a number is the same in either byte order. */
#define MISS_BIT 7
#define FIRST_LEVEL_BIT 8
#define LEVEL_NUMBER_SHIFT 33
#define LEVEL_NUMBER_COUNT 16
#define REMOTE_BIT 37

/* Before Linux 4.14 there was only a bit for each level, and several may be set. */
static void add_levels_by_bit(struct text *text, u64 data_source)
{
	static const char *const names[] = {"L1",
	                                    "LFB",
	                                    "L2",
	                                    "L3",
	                                    "RAM",
	                                    "remote RAM (1 hop)",
	                                    "remote RAM (2 hops)",
	                                    "remote cache (1 hop)",
	                                    "remote cache (2 hops)",
	                                    "I/O",
	                                    "uncached"};
	size_t start = text->count;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (data_source & BIT(FIRST_LEVEL_BIT + i))
			text_format(text, "%s%s", text->count > start ? " or " : "", names[i]);
}

void add_memory_level(struct text *text, u64 data_source)
{
	static const char *const names[LEVEL_NUMBER_COUNT] = {
		NULL,       "L1",  "L2",  "L3",    "L4",  "L2 MHB", "memory-side cache", "L0",
		"uncached", "CXL", "I/O", "cache", "LFB", "RAM",    "persistent memory"};
	const char *name = names[(data_source >> LEVEL_NUMBER_SHIFT) % LEVEL_NUMBER_COUNT];
	size_t start = text->count;

	if (name)
		text_format(text, "%s%s", data_source & BIT(REMOTE_BIT) ? "remote " : "", name);
	else
		add_levels_by_bit(text, data_source);
	if (text->count == start)
		text_add(text, "unknown");
	else if (data_source & BIT(MISS_BIT))
		text_add(text, " miss");
}

const char *memory_operation_name(u64 data_source)
{
	static const char *const names[] = {"unknown", "load", "store", "prefetch", "execute"};

	for (size_t bit = 0; bit < COUNT_OF(names); bit++)
		if (data_source & BIT(bit))
			return names[bit];
	return names[0];
}
