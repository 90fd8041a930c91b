/* Scans one block of folded stacks, on any thread, into weights and frames that have keys. */
#pragma once

#include "formats/bad_lines.h"
#include "formats/decimal.h"
#include "formats/keyed_stacks.h"

#define MOST_COLUMNS 2

struct folded_line {
	struct bytes stack; /* "[unknown]" if it has none */
	struct decimal weights[MOST_COLUMNS];
	u32 number; /* in its block */
	/* The `first` and `size` of each count the bytes of `stack`. */
	u32 first_frame, frame_count;
};

/* All zeros is an empty block. */
struct folded_block {
	VEC(struct folded_line) lines;
	keyed_frame_vec frames;
	u64 line_count;
	u64 stack_lines; /* that have more than a weight */
	struct bad_lines bad;
};

/* What the lines so far say of whether the text is a differential. All zeros at the start. */
struct column_evidence {
	bool has_one_column; /* whatever follows */
	bool has_name_without_number;
	struct numbering stacks;
};

void column_evidence_add(struct column_evidence *evidence, struct bytes lines);
size_t column_count(const struct column_evidence *evidence);
void column_evidence_release(struct column_evidence *evidence);

void folded_block_scan(struct folded_block *block, struct bytes text, size_t columns);
void folded_block_release(struct folded_block *block);
