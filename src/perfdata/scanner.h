/* Walks the records of one byte range, and finds its way past damage. */
#pragma once

#include "perfdata/record.h"

#define SCANNER_RECENT_ENDINGS 1024

struct scan_damage {
	u64 gaps, skipped_bytes;
	u64 cut_bytes;       /* of a last record that the data ends in */
	u64 zero_bytes;      /* that fill the rest of the data */
	u64 doubted_samples; /* dropped because damage may have begun inside them */
};

struct scanner {
	const struct capture *capture;
	struct bytes data;
	size_t position;
	struct scan_damage damage;
	u64 recent_endings[SCANNER_RECENT_ENDINGS];
};

void scanner_start(struct scanner *scanner, const struct capture *capture, struct bytes data);
/* A compressed record comes even if it is incomplete, since its first blocks can be decoded. */
bool scanner_next(struct scanner *scanner, struct record *record);
