/* One recorded event: what its attr says about its samples, and its name. */
#pragma once

#include "base/text.h"
#include "perfdata/format.h"

#define ATTR_SMALLEST_BYTES 64
#define OFF_CPU_EVENT "offcpu-time"

enum event_type {
	EVENT_HARDWARE,
	EVENT_SOFTWARE,
	EVENT_TRACEPOINT,
	EVENT_CACHE,
	EVENT_RAW,
};

struct event {
	const char *name;
	u32 index;
	u32 type;
	u64 config;
	u64 period; /* or the frequency in hertz */
	u64 sample_type, read_format, branch_options;
	u64 user_registers, interrupt_registers; /* masks */
	u32 stack_bytes;
	u16 max_stack; /* 0 if the kernel's setting applied */
	u8 precision;
	bool by_frequency, inherit, sample_id_all, writes_backward, defers_chains, records_switches;
	bool nests_sample;  /* as offcpu-time does since perf 6.16: its raw data is the real sample
	                     */
	bool has_own_clock; /* recorded with -k */
	bool excludes_user, excludes_kernel, excludes_hypervisor;
};

enum stack_method {
	STACKS_NONE,
	STACKS_FRAME_POINTER,
	STACKS_DWARF,
	STACKS_LBR,
};

/* Fields that a short attr lacks are zero, and those of a longer one are ignored. */
struct event event_parse(struct bytes attr, bool swap);

/* For samples that do not state their own. A frequency is no weight. */
static inline u64 event_fixed_period(const struct event *event)
{
	return event->by_frequency ? 1 : event->period;
}

enum stack_method event_stack_method(const struct event *event);
const char *stack_method_name(enum stack_method method);

/* It only carries the records about processes. */
bool event_is_dummy(const struct event *event);
bool event_counts_nanoseconds(const struct event *event);
bool event_is_context_switch(const struct event *event);

/* The name that perf gives an event whose name was not recorded. */
void event_default_name(const struct event *event, struct text *name);
/* The name without modifiers, terms or core type: cpu_core/cycles/P and cycles:u give cycles. */
struct bytes event_base_name(const char *name);
/* Such as cpu_core/cycles/ and cpu_atom/cycles/. */
bool event_names_split_over_cores(const char *a, const char *b);
/* One event that was split over core types. */
bool events_are_alike(const struct event *a, const struct event *b);
