/* All that a capture says about itself outside its timed records. Constant during a pass. */
#pragma once

#include "arch/arch.h"
#include "base/build_id.h"
#include "base/intern.h"
#include "input/input.h"
#include "perfdata/event.h"
#include "perfdata/simpleperf.h"

/* An entry of the build-id table. */
struct recorded_id {
	const char *path;
	struct build_id id;
	u32 previous; /* the entry before it with the same path, or NO_ID */
};

/* How the CPU's cycle counter, which some jitdumps use, maps to the capture's clock. */
struct time_conversion {
	u64 shift, multiplier, zero;
};

/* What the header says about one performance monitoring unit. 0 where it does not say. */
struct pmu {
	u32 type;
	u32 lbr_depth;
};

/*
 * What a capture from a feed says about itself only after its head: a file's feature sections, or
 * the records that describe a pipe. The first stream that reaches the end of the feed fills it in.
 */
struct ending {
	struct text bytes;
	u64 data_bytes; /* that came before it */
	bool is_read;
	bool needs_whole_file; /* the capture cannot be read from a feed after all */
};

struct capture {
	const struct input *input;
	bool swap, is_pipe;
	bool unfinished;       /* the recorder never wrote the size of its data */
	bool cut;              /* the file ends before its data does */
	bool ends_with_totals; /* of perf record --off-cpu, which may be of any thread that ran */
	bool has_aux_trace, is_stat, wants_streams;
	VEC(struct input_part) streams; /* of records */
	u64 buffers;                    /* how many ring buffers perf read; 0 if it does not say */

	u64 data_offset, data_size; /* in the file; the size is 0 if it is not known */
	const u8 *feature_bitmap;   /* may be null */

	struct ending
		*ending;     /* null unless the input has a feed; the one stream is then its head */
	bool lacks_ending;   /* so its facts are only those of the head */
	bool expects_ids;    /* its ending is likely to hold build ids */
	u64 described_bytes; /* of the stream, searched for records that describe it */

	VEC(struct event) events;
	struct numbering sample_ids;
	id_vec event_of_sample_id;

	/* Null or 0 where the capture does not say. */
	const char *host, *kernel, *perf_version, *arch_name, *cpu_model;
	const struct arch *arch; /* never null once it is open */
	u32 cpus;
	string_vec command;
	u64 wall_clock, wall_clock_at; /* one moment, since 1970 and on the capture's clock */
	struct time_conversion time_conversion;
	struct bytes tracing_data;
	bool swap_tracing_data; /* it has a byte order of its own */
	bool perf_is_32_bit;    /* known only from the architecture or the registers asked for */

	struct interner pmu_names;
	VEC(struct pmu) pmus; /* by their id in `pmu_names` */

	VEC(struct recorded_id) recorded_ids;
	id_vec last_id_of_string; /* by the path's id in `strings`: an index plus one */

	struct simpleperf simpleperf;

	struct interner strings;
	struct notes damage;
};

/* The capture borrows the input, and needs capture_release() even if this fails. */
bool capture_open(const struct input *input, struct capture *capture, struct error *error);
/*
 * Adds the facts of an ending that has been read, and forgets those that were assumed. False if a
 * pipe has told more than build ids.
 */
bool capture_take_ending(struct capture *capture);
void capture_release(struct capture *capture);

/* Null for an id that no event owns. */
static inline const struct event *capture_event_by_id(const struct capture *capture, u64 id)
{
	if (capture->events.count == 1 || id == 0)
		return capture->events.items;
	u32 number = numbering_find(&capture->sample_ids, id);

	return number == NO_ID ? NULL
	                       : &capture->events.items[capture->event_of_sample_id.items[number]];
}

/* The last entry for the path, from which `previous` leads to the others; or NO_ID. */
u32 capture_find_recorded_id(const struct capture *capture, struct bytes path);
