#include "perfdata/event.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/lines.h"

#define LINUX_CLOCK_MONOTONIC 1

enum attr_flag {
	ATTR_INHERIT = 1,
	ATTR_EXCLUDE_USER = 4,
	ATTR_EXCLUDE_KERNEL = 5,
	ATTR_EXCLUDE_HV = 6,
	ATTR_FREQ = 10,
	ATTR_PRECISE_IP = 15,
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_USE_CLOCKID = 25,
	ATTR_CONTEXT_SWITCH = 26,
	ATTR_WRITE_BACKWARD = 27,
	ATTR_DEFER_CALLCHAIN = 38,
};

enum software_event {
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_CONTEXT_SWITCHES = 3,
	SOFTWARE_DUMMY = 9,
	SOFTWARE_BPF_OUTPUT = 10,
};

struct attr_flags {
	u64 bits;
	bool big_endian;
};

/* A big-endian compiler fills bit fields from the top. */
static u8 flag_field(struct attr_flags flags, unsigned position, unsigned width)
{
	unsigned shift = flags.big_endian ? 64 - position - width : position;

	return (u8)(flags.bits >> shift & (BIT(width) - 1));
}

struct event event_parse(struct bytes attr, bool swap)
{
	struct cursor cursor = cursor_over(attr, swap);
	struct event event = {.type = cursor_u32(&cursor)};

	cursor_u32(&cursor); /* size */
	event.config = cursor_u64(&cursor);
	event.period = cursor_u64(&cursor);
	event.sample_type = cursor_u64(&cursor);
	event.read_format = cursor_u64(&cursor);
	struct attr_flags flags = {cursor_u64(&cursor), swap != HOST_IS_BIG_ENDIAN};

	cursor_take(&cursor, 24); /* wakeup, breakpoint type, config1, config2 */
	event.branch_options = cursor_u64(&cursor);
	event.user_registers = cursor_u64(&cursor);
	event.stack_bytes = cursor_u32(&cursor);
	u32 clock = cursor_u32(&cursor);

	event.interrupt_registers = cursor_u64(&cursor);
	cursor_u32(&cursor); /* AUX watermark */
	event.max_stack = cursor_u16(&cursor);

	event.inherit = flag_field(flags, ATTR_INHERIT, 1);
	event.excludes_user = flag_field(flags, ATTR_EXCLUDE_USER, 1);
	event.excludes_kernel = flag_field(flags, ATTR_EXCLUDE_KERNEL, 1);
	event.excludes_hypervisor = flag_field(flags, ATTR_EXCLUDE_HV, 1);
	event.by_frequency = flag_field(flags, ATTR_FREQ, 1);
	event.precision = flag_field(flags, ATTR_PRECISE_IP, 2);
	event.sample_id_all = flag_field(flags, ATTR_SAMPLE_ID_ALL, 1);
	event.writes_backward = flag_field(flags, ATTR_WRITE_BACKWARD, 1);
	event.records_switches = flag_field(flags, ATTR_CONTEXT_SWITCH, 1);
	event.defers_chains = flag_field(flags, ATTR_DEFER_CALLCHAIN, 1);
	if (flag_field(flags, ATTR_USE_CLOCKID, 1))
		event.clock =
			clock == LINUX_CLOCK_MONOTONIC ? EVENT_CLOCK_MONOTONIC : EVENT_CLOCK_OTHER;
	return event;
}

const char *event_unknown_setting(const struct event *event)
{
	if (event->sample_type & ~(u64)SAMPLE_KNOWN_FIELDS)
		return "sample_type";
	if (event->sample_type & SAMPLE_READ && event->read_format & ~(u64)READ_KNOWN_FIELDS)
		return "read_format";
	if (event->sample_type & SAMPLE_BRANCH_STACK &&
	    event->branch_options & ~(u64)BRANCH_KNOWN_OPTIONS)
		return "branch_sample_type";
	return NULL;
}

unsigned event_levels(const struct event *event)
{
	unsigned levels = 0;

	if (!event->excludes_user)
		levels |= LEVEL_USER;
	if (!event->excludes_kernel)
		levels |= LEVEL_KERNEL;
	return levels ? levels : LEVEL_HYPERVISOR;
}

enum stack_method event_stack_method(const struct event *event)
{
	if (event->nests_sample)
		return STACKS_FRAME_POINTER;
	if (event->sample_type & SAMPLE_REGS_USER && event->sample_type & SAMPLE_STACK_USER)
		return STACKS_DWARF;
	if (!(event->sample_type & SAMPLE_CALLCHAIN))
		return STACKS_NONE;
	if (event->sample_type & SAMPLE_BRANCH_STACK && event->branch_options & BRANCH_CALL_STACK)
		return STACKS_LBR;
	return STACKS_FRAME_POINTER;
}

static bool is_software(const struct event *event, enum software_event which)
{
	return event->type == EVENT_SOFTWARE && event->config == which;
}

bool event_is_dummy(const struct event *event)
{
	return is_software(event, SOFTWARE_DUMMY);
}

bool event_is_bpf_output(const struct event *event)
{
	return is_software(event, SOFTWARE_BPF_OUTPUT);
}

bool event_counts_nanoseconds(const struct event *event)
{
	return is_software(event, SOFTWARE_CPU_CLOCK) || is_software(event, SOFTWARE_TASK_CLOCK) ||
	       same_string(event->name, OFF_CPU_EVENT) ||
	       same_string(event->name, "sched:sched_stat_runtime");
}

bool event_is_context_switch(const struct event *event)
{
	return is_software(event, SOFTWARE_CONTEXT_SWITCHES) ||
	       bytes_equal(event_base_name(event->name), bytes_of("sched:sched_switch"));
}

static bool add_cache_name(u64 config, struct text *name)
{
	static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
	                                     "iTLB",      "branch",    "node"};
	static const char *const accesses[][2] = {{"loads", "load-misses"},
	                                          {"stores", "store-misses"},
	                                          {"prefetches", "prefetch-misses"}};
	u8 cache = (u8)config, operation = (u8)(config >> 8), result = (u8)(config >> 16);

	if (cache >= COUNT_OF(caches) || operation >= COUNT_OF(accesses) || result > 1)
		return false;
	text_format(name, "%s-%s", caches[cache], accesses[operation][result]);
	return true;
}

static void add_modifiers(const struct event *event, struct text *name)
{
	bool excludes =
		event->excludes_user || event->excludes_kernel || event->excludes_hypervisor;

	if (excludes || event->precision)
		text_add_char(name, ':');
	if (excludes && !event->excludes_kernel)
		text_add_char(name, 'k');
	if (excludes && !event->excludes_user)
		text_add_char(name, 'u');
	if (excludes && !event->excludes_hypervisor)
		text_add_char(name, 'h');
	text_format(name, "%.*s", event->precision, "ppp");
}

void event_default_name(const struct event *event, struct text *name)
{
	static const char *const hardware[] = {"cycles",
	                                       "instructions",
	                                       "cache-references",
	                                       "cache-misses",
	                                       "branches",
	                                       "branch-misses",
	                                       "bus-cycles",
	                                       "stalled-cycles-frontend",
	                                       "stalled-cycles-backend",
	                                       "ref-cycles"};
	static const char *const software[] = {
		"cpu-clock",        "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
	u32 without_core_type = (u32)event->config;

	if (event->type == EVENT_HARDWARE && without_core_type < COUNT_OF(hardware))
		text_add(name, hardware[without_core_type]);
	else if (event->type == EVENT_SOFTWARE && event->config < COUNT_OF(software))
		text_add(name, software[event->config]);
	else if (event->type == EVENT_TRACEPOINT)
		text_format(name, "tracepoint-%" PRIu64, event->config);
	else if (event->type == EVENT_RAW)
		text_format(name, "raw 0x%" PRIx64, event->config);
	else if (event->type != EVENT_CACHE || !add_cache_name(event->config, name))
		text_format(name, "type-%u-config-0x%" PRIx64, event->type, event->config);
	add_modifiers(event, name);
}
