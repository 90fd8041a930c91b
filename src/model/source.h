/* What is known of one recording or file besides its samples. It is small, and outlives them. */
#pragma once

#include "base/build_id.h"
#include "base/event_name.h"
#include "model/amount.h"
#include "model/fields.h"
#include "model/time_slices.h"

enum unit {
	UNIT_UNKNOWN, /* as in folded text */
	UNIT_SAMPLES,
	UNIT_NANOSECONDS,
	UNIT_EVENTS,
};

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FRAME_POINTER,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_LBR,
	CALL_GRAPH_UNKNOWN, /* the input does not say */
};

/* What an event tells about waiting, from least to most. */
enum wait_evidence {
	WAITS_NONE,
	WAITS_FROM_SWITCH_COUNTER,    /* a sample starts a wait, and a switch record ends it */
	WAITS_FROM_SWITCH_TRACEPOINT, /* likewise, and the sample says why */
	WAITS_MEASURED,               /* perf's offcpu-time: the weight is the length of a wait */
};

/* The clocks by which a jitdump can be read. */
enum sample_clock {
	SAMPLE_CLOCK_OTHER,
	SAMPLE_CLOCK_MONOTONIC,
	SAMPLE_CLOCK_CYCLES, /* the source's `cycle_clock` turns its times into cycles */
};

struct source_event {
	const char *name;
	/* Events that are equal in both count the same thing, as those of perf_event_attr do. */
	u32 type;
	u64 config;
	bool is_generic;   /* a hardware event whose config has a core type in its upper half */
	unsigned levels;   /* a set of enum level */
	u32 rank;          /* the lowest that has samples is shown by default */
	bool is_dummy;     /* it only carries the records about processes */
	bool is_anonymous; /* its name is made up, or says only that samples are counted */
	bool is_left_out;  /* its samples were recorded, but not stored */

	enum unit unit;
	const char *unit_name; /* such as "bytes"; null unless the input gives one */
	u64 period;            /* or the frequency in hertz; 0 if unknown */
	bool by_frequency;

	enum call_graph call_graph;
	bool is_precise;   /* its stacks were corrected for skid */
	u32 stack_bytes;   /* copied for each DWARF sample */
	u32 deepest_chain; /* as recorded, among the samples that were counted */

	bool is_tracepoint, samples_have_fields;
	struct field_list fields;
	enum wait_evidence waits;
	bool has_totals; /* of short waits, which have no time and no CPU */
	enum sample_clock clock;

	struct amount recorded; /* all its samples, counted or not */
	struct span span;    /* of its own records; empty for a member of a group, and if unknown */
	const char *warning; /* for whoever looks at this event; or null */
};

enum mapping_kind {
	MAPPING_FILE,
	MAPPING_VDSO,
	MAPPING_KERNEL,
	MAPPING_KERNEL_MODULE,
	MAPPING_KERNEL_SYMBOL, /* one BPF program or trampoline */
	MAPPING_JIT,           /* all generated code of one process */
	MAPPING_OTHER,         /* [vsyscall] and the like, for which no file exists */
};

enum symbol_status {
	SYMBOLS_MISSING,
	SYMBOLS_MISMATCH, /* files were found, but none can be the one that ran */
	SYMBOLS_UNVERIFIED,
	SYMBOLS_STRIPPED, /* verified, but the file names only what it exports */
	SYMBOLS_VERIFIED,
};

/* What a capture recorded of a mapping, by which its files can be found and checked later. */
struct mapping_origin {
	/* Unlike other strings these are as recorded, and may not be printable. */
	const char *path;
	const char *jitdump_path;     /* or null */
	const char *reference_symbol; /* the kernel's, at the address `offset`; else null */
	/* If the header had several ids for the path: each in hex, followed by a space. */
	const char *rival_ids;
	u64 start, size, offset; /* of its first executable mapping */
	u64 inode, inode_generation;
	u32 device_major, device_minor;
	u32 pid;             /* of generated code */
	bool id_from_kernel; /* and not from the header, which is written later */
	bool is_32_bit;      /* of the vdso */
	bool is_remapped;    /* anonymous memory that was taken for the file's text */
};

/* One build of a program, library or kernel, wherever it was mapped. */
struct source_mapping {
	const char *path, *name;
	const char *file;   /* that gave the names, or null */
	const char *reason; /* why none did, or null */
	struct build_id id;
	enum mapping_kind kind;
	enum symbol_status status;
	/* If lines were asked for: how far its paths of sources may be followed. Never stored. */
	const char *source_root; /* "" for this machine, or null */
	bool only_source_code;
	struct mapping_origin origin; /* all zeros unless the source has HAS_RECORDS */
};

/* cycles = ((time - zero) << shift) / multiplier */
struct cycle_clock {
	u64 shift, multiplier, zero;
};

/* What a source can tell. An option that needs more is turned down by these alone. */
enum source_content {
	HAS_THREAD_NAMES = 1 << 0,
	HAS_PROCESS_NAMES = 1 << 1,
	HAS_PIDS = 1 << 2,
	HAS_TIDS = 1 << 3,
	HAS_CPUS = 1 << 4,
	HAS_CGROUPS = 1 << 5,
	HAS_HOST = 1 << 6, /* or at least comes from one host, for which its name can stand */
	HAS_TIMES = 1 << 7,
	HAS_SAMPLE_ORDER =
		1 << 8, /* each sample by itself, in the order in which they were taken */
	HAS_SAMPLE_COUNTS = 1 << 9,
	HAS_EVENT_NAMES = 1 << 10,
	HAS_MODULES = 1 << 11,
	HAS_LINES = 1 << 12,
	HAS_ADDRESSES = 1 << 13,    /* of some kind, which tell nameless frames apart */
	HAS_SIGNATURES = 1 << 14,   /* functions have full names as well as short ones */
	HAS_INLINE_MARKS = 1 << 15, /* it says which frames are inlined, if any are */
	HAS_CODE_KINDS = 1 << 16,   /* it says which frames are in the kernel or generated */
	/* It comes from perf's own records: offsets, build ids, why stacks end, waits, losses. */
	HAS_RECORDS = 1 << 17,
	HAS_SAMPLE_HOSTS = 1 << 18, /* it is a merge, whose contexts name their hosts */
	HAS_WAKEUPS = 1 << 19,      /* its waits have their wakers, where those were recorded */
	HAS_PARALLELISM = 1 << 20,  /* its samples say how many threads were running */
};

/* Counts of the waits that were paired from context switches. */
struct wait_counts {
	u64 ended;
	u64 unpaired; /* whose thread ran again unseen */
	u64 open;     /* that had not ended when the recording did */
	bool has_switch_records;
};

/* The choices with which a stored profile was written. All zeros for any other input. */
struct storage {
	const char *file;    /* the name of the .cfp, whereas the source keeps its own */
	const char *reading; /* the options that changed how it was read, between spaces; or null */
	const char *filters; /* as the user gave them, or null */
	const char *event;   /* that is shown by default; null for the usual one */
	bool has_window;     /* it has only the samples of that time */
	struct window window;
};

/* What an input does not say is null or 0. Strings are printable UTF-8, and belong to it. */
struct source {
	const char *name;   /* for messages */
	const char *format; /* such as "file", "pipe" or "folded" */
	unsigned content;   /* a set of enum source_content */

	const char *host, *kernel, *arch, *perf_version, *cpu_model, *command;
	u32 cpus;

	u64 first_time, last_time; /* of its samples, on the recording's clock */
	u64 wall_clock;            /* at `first_time`, since 1970 */
	u64 file_time;             /* when the file was last changed, since 1970 */
	/* The files of a --switch-output series are one recording, and share its span. */
	u64 recording_id; /* 0 if unknown */
	u64 recording_start, recording_end;
	bool continues_previous;
	bool is_stored; /* it was read from a stored profile, and its capture is not at hand */

	unsigned decimals;  /* weights are multiplied by ten to this power */
	bool has_marks;     /* it had _[k] and the like, which folded output then keeps */
	bool root_is_frame; /* a stack's first frame may be its thread, as in folded text */

	VEC(struct source_event) events;
	VEC(struct source_mapping) mappings;
	/* Even if it has no samples, since it identifies its modules and the vdso. */
	struct mapping_origin kernel_origin;
	struct build_id kernel_id;
	struct cycle_clock cycle_clock;
	u64 lost, throttled;
	struct wait_counts waits;
	struct storage storage;

	const char *why_empty; /* if no event has samples */
	struct notes damage;   /* what was recovered from */
	struct notes warnings;
	struct notes unmet_options; /* warnings about this command alone, which are never stored */
	struct notes trace;         /* every symbol file tried */
	struct interner strings;
};

void source_release(struct source *source);
/* A printable copy that lasts as long as the source. */
const char *source_bytes(struct source *source, struct bytes string);
/* Likewise; null for null. */
const char *source_string(struct source *source, const char *string);
/* Of every event. */
u64 source_recorded_samples(const struct source *source);

static inline bool source_has(const struct source *source, unsigned content)
{
	return (source->content & content) == content;
}

/* Whether its samples stand for work on a CPU, which threads can do side by side. */
static inline bool event_has_latency(const struct source_event *event)
{
	return !event->is_tracepoint && event->waits == WAITS_NONE;
}

/* The input that it was read from this time. */
static inline const char *source_file(const struct source *source)
{
	return source->storage.file ? source->storage.file : source->name;
}

/* The time of which it has the samples. */
static inline struct window source_window(const struct source *source)
{
	return source->storage.has_window ? source->storage.window : ALL_TIME;
}

static inline bool mapping_is_in_kernel(const struct source_mapping *mapping)
{
	return mapping->kind == MAPPING_KERNEL || mapping->kind == MAPPING_KERNEL_MODULE ||
	       mapping->kind == MAPPING_KERNEL_SYMBOL;
}

static inline bool mapping_has_file(const struct source_mapping *mapping)
{
	return mapping->status > SYMBOLS_MISMATCH;
}

const char *unit_name(enum unit unit);
const char *call_graph_name(enum call_graph call_graph);
const char *symbol_status_name(enum symbol_status status);
