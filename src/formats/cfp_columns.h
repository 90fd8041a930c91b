/* What the writer and the reader of a .cfp's tables agree on, besides the schema. */
#pragma once

#include "model/profile.h"

enum location_flag {
	LOCATION_IS_CALLER = 1,
	LOCATION_IS_IN_KERNEL = 2,
	LOCATION_HAS_SYMBOL = 4,
	LOCATION_IS_OUTSIDE_MAPPING = 8,
	LOCATION_IS_UNWOUND = 16,
	LOCATION_IS_DOUBTFUL = 32,
	LOCATION_HAS_POSSIBLE_CALLER = 64,
};

enum line_flag {
	LINE_IS_INLINED = 1,
	LINE_IS_NAMELESS = 2,
};

/* These numbers are in files, so a new one can only follow them. */
_Static_assert(FRAME_WAIT == 7 && END_NO_USER_CHAIN == 7 && WAIT_PREEMPTED == 4, "see cfp.proto");
_Static_assert(UNIT_EVENTS == 3 && CALL_GRAPH_UNKNOWN == 4 && WAITS_MEASURED == 3, "see cfp.proto");
_Static_assert(VALUE_STRING == 3 && MAPPING_OTHER == 6 && SYMBOLS_VERIFIED == 4, "see cfp.proto");
_Static_assert(HAS_RECORDS == 1 << 17 && SAMPLE_CLOCK_CYCLES == 2, "see cfp.proto");
_Static_assert(WAKER_SOFTIRQ == 3 && WAIT_AFTER_WAKEUP == 2, "see cfp.proto");

/* NO_ID becomes 0, and back. */
static inline u32 to_optional(u32 id)
{
	return id + 1;
}

static inline u32 from_optional(u32 stored)
{
	return stored - 1;
}

/* A stack's location is stored as a step from the last that its parent's location called. */
static inline u32 *last_callee(u32 *by_location, const struct profile *profile, u32 parent)
{
	const struct stack *stack = &profile->stacks.items[parent];

	return &by_location[stack_is_root(stack) ? 0 : stack->location + 1];
}
