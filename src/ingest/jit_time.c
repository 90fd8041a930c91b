#include "ingest/jit_time.h"

enum sample_clock sample_clock_of(const struct capture *capture, const struct event *event)
{
	if (!(event->sample_type & SAMPLE_TIME))
		return SAMPLE_CLOCK_OTHER;
	if (event->clock == EVENT_CLOCK_DEFAULT && capture->time_conversion.multiplier)
		return SAMPLE_CLOCK_CYCLES;
	return event->clock == EVENT_CLOCK_MONOTONIC ? SAMPLE_CLOCK_MONOTONIC : SAMPLE_CLOCK_OTHER;
}

bool jit_shares_clock(const struct jit_code *code, enum sample_clock clock)
{
	return code->has_times &&
	       clock == (code->counts_cycles ? SAMPLE_CLOCK_CYCLES : SAMPLE_CLOCK_MONOTONIC);
}

static u64 cycles_at(const struct time_conversion *conversion, u64 time)
{
	u64 elapsed = time - conversion->zero, shift = conversion->shift % 64;

	return (elapsed / conversion->multiplier << shift) +
	       (elapsed % conversion->multiplier << shift) / conversion->multiplier;
}

u32 jit_version_at(const struct capture *capture, const struct jit_code *code, u64 address,
                   u64 time)
{
	u32 function =
		jit_find(code, address,
	                 code->counts_cycles ? cycles_at(&capture->time_conversion, time) : time);

	return MIN(function, JIT_MOST_FUNCTIONS) + 1;
}
