/* One recorded event: what its attr says about its samples, and its name. */
#pragma once

#include "base/event_name.h"
#include "base/text.h"
#include "perfdata/format.h"

#define ATTR_SMALLEST_BYTES 64
#define OFF_CPU_EVENT "offcpu-time"
/* perf's BPF program keeps no more frames of such a wait, whatever the attr says. */
#define OFF_CPU_MAX_STACK 32

enum event_type {
	EVENT_HARDWARE,
	EVENT_SOFTWARE,
	EVENT_TRACEPOINT,
	EVENT_CACHE,
	EVENT_RAW,
};

enum event_clock {
	EVENT_CLOCK_DEFAULT, /* the scheduler's, which TIME_CONV relates to the cycle counter */
	EVENT_CLOCK_MONOTONIC,
	EVENT_CLOCK_OTHER,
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
	/* Its raw data is the real sample, as in offcpu-time since perf 6.16. */
	bool nests_sample;
	enum event_clock clock;
	u32 lbr_depth;       /* how many branches its CPU can hold; 0 if the capture does not say */
	struct bytes format; /* of a tracepoint; empty if the capture lacks it */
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

/* The name of an attr field that has bits we do not know and that shapes samples; else null. */
const char *event_unknown_setting(const struct event *event);
/* A set of enum level. The hypervisor is in it only where nothing else is, as with :h. */
unsigned event_levels(const struct event *event);

/* It only carries the records about processes. */
bool event_is_dummy(const struct event *event);
bool event_is_bpf_output(const struct event *event);
bool event_counts_nanoseconds(const struct event *event);
bool event_is_context_switch(const struct event *event);

/* The name that perf gives an event whose name was not recorded. */
void event_default_name(const struct event *event, struct text *name);
