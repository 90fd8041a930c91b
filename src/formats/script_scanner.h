/* Groups the lines of perf script text into samples, and passes over all that is not one. */
#pragma once

#include "formats/bad_lines.h"
#include "formats/script_frame.h"
#include "formats/script_header.h"

struct frame_text {
	struct bytes line; /* not parsed yet, for most have been seen before */
	u64 line_number;
	struct script_source_line source;
};

struct script_sample {
	struct bytes text; /* from its first line to the end of what is being scanned */
	struct script_header header;
	VEC(struct frame_text) frames; /* leaf first */
	bool has_call_chain;           /* if not, the only frame is the header's */
};

/* What the first lines of a text show. */
struct script_layout {
	bool is_script, has_headers, has_times;
	bool is_final; /* more lines would not change it */
};

struct script_scanner {
	struct bytes rest;
	struct script_layout layout;
	u64 line_number; /* of the last line that was taken */
	struct script_sample sample;
	bool is_in_sample; /* which may have more lines */
	struct bad_lines bad;
	struct bytes host; /* empty unless a comment names it */
	u64 lost;          /* samples, by the PERF_RECORD_LOST lines */
};

struct script_layout script_layout_of(struct bytes text);

/*
 * The last place where these whole lines can be cut so that scanning both parts gives what
 * scanning all would, whatever follows them; or 0. They must start at such a place.
 */
size_t script_last_cut(struct bytes lines, struct script_layout layout);

/* The scanner must be all zeros, or have been started before. */
void script_scanner_start(struct script_scanner *scanner, struct bytes text,
                          struct script_layout layout);
/* Null at the end. The sample is valid until the next call. */
const struct script_sample *script_scanner_next(struct script_scanner *scanner);
void script_scanner_release(struct script_scanner *scanner);

/* The same in steps, so that callers that are known already need not be taken line by line. */
const struct script_sample *script_scanner_next_leaf(struct script_scanner *scanner);
/* The rest of an unfinished sample, if its lines start with tabs and an empty one follows. */
struct bytes script_scanner_peek_callers(const struct script_scanner *scanner);
void script_scanner_skip(struct script_scanner *scanner, size_t size, u64 line_count);
void script_scanner_finish_sample(struct script_scanner *scanner);
