/*
 * Parses the line with which a sample of perf script text starts. Any of its fields may be absent:
 *
 *	comm pid/tid [cpu] misc date time-of-day seconds: period event: payload address symbol (dso)
 *
 * Nothing says which were chosen. Where the words leave a doubt, the widths to which perf pads
 * them decide.
 */
#pragma once

#include "base/types.h"

struct script_header {
	struct bytes comm, event;
	/* Both, for when the id turns out to be the end of a name such as "worker 7". */
	struct bytes comm_and_id;
	struct bytes rest;  /* all that follows the event */
	struct bytes frame; /* the part of it that is the sampled address and its names */
	u32 pid, tid, cpu;  /* NO_ID if absent or -1 */
	u64 time, period;
	bool has_pid, has_tid, has_padded_id, has_time, has_period;
	bool has_padded_address;
	bool is_side_band; /* a record about the recording, such as PERF_RECORD_MMAP */
};

/* In text without ids, a comm such as "worker 7" or "12345" seems to have one. */
static inline bool has_certain_id(const struct script_header *header)
{
	return header->has_pid || (header->has_padded_id && header->comm.size);
}

/* Any line gives some header; a line of prose is all comm. Blanks at its end matter. */
struct script_header parse_script_header(struct bytes line);
/* Whether it has so much of a header that the line can be nothing else. */
bool script_header_is_certain(const struct script_header *header);
