/* Parses the frames of perf script text, and the source lines that follow them. */
#pragma once

#include "base/types.h"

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

bool parse_script_frame(struct bytes line, struct script_frame *frame);
bool parse_script_source_line(struct bytes line, struct script_source_line *source_line);
/* Whether it is a frame of a call chain exactly as perf indents one. */
bool is_padded_frame(struct bytes line);
/*
 * Finds the sampled address and its names in `fields`, which is the end of a header's line. The
 * frame is empty if there is none. False if no word there is padded as an address is.
 */
bool find_padded_frame(struct bytes line, struct bytes fields, struct bytes *frame);
