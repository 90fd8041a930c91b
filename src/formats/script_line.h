/*
 * Parses single lines of perf script text. A sample starts with a header, any of whose fields may
 * be absent:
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

/* "address symbol+0x12 (dso+0x1234)", of which all but the address may be absent. */
struct script_frame {
	u64 address;
	struct bytes symbol, module;
	bool is_inlined;
};

/* "  file.c:12", which follows a frame. The file is empty if perf did not know it. */
struct script_source_line {
	struct bytes file;
	u32 number;
	bool is_inlined; /* perf then says so here, and not in the frame */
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
bool parse_script_frame(struct bytes line, struct script_frame *frame);
bool parse_script_source_line(struct bytes line, struct script_source_line *source_line);
/* Whether it is a frame of a call chain exactly as perf indents one. */
bool is_padded_frame(struct bytes line);
/* Whether it starts with a thread's name as perf pads one where there are no call chains. */
bool starts_with_padded_comm(struct bytes line);
