/* Walks the records of one byte range, and finds its way past damage. */
#pragma once

#include "perfdata/record.h"

#define SCANNER_RECENT_ENDINGS 1024
#define LARGE_RECORDS_AHEAD ((size_t)8)
#define SMALL_RECORD (3 * KIB / 2)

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
	bool has_more; /* the data is only a part, and what follows it is still to come */
	struct scan_damage damage;
	u64 recent_endings[SCANNER_RECENT_ENDINGS];
};

void scanner_start(struct scanner *scanner, const struct capture *capture, struct bytes data);
/*
 * A compressed record comes even if it is incomplete, since its first blocks can be decoded. With
 * `has_more` it stops where the next step would depend on what is to come.
 */
bool scanner_next(struct scanner *scanner, struct record *record);

/*
 * For scanning a later part on another thread. The first moves to where a record seems to start,
 * at or soon after `from`. The second stops at anything that is not a good, uncompressed record.
 */
bool scanner_guess_start(struct scanner *scanner, size_t from);
bool scanner_next_ordinary(struct scanner *scanner, struct record *record);
/* Goes on from where `ahead` stopped, which must have started where this one is. */
void scanner_catch_up(struct scanner *scanner, const struct scanner *ahead);

static inline u64 *scanner_ending_slot(struct scanner *scanner, u64 word)
{
	return &scanner->recent_endings[hash_pair(word, 0) % SCANNER_RECENT_ENDINGS];
}

/* Remembers the last word of a good sample, for checking a sample next to damage. */
static inline void scanner_note_ending(struct scanner *scanner, u64 word)
{
	if (word)
		*scanner_ending_slot(scanner, word) = word;
}

/* Each header is found only through the one before, so the hardware cannot fetch it early. */
static ALWAYS_INLINE void scanner_fetch_ahead(struct bytes rest, size_t last_size)
{
	if (rest.size < 2 * LARGE_RECORDS_AHEAD * (size_t)UINT16_MAX)
		return;
	if (last_size <= SMALL_RECORD) {
		prefetch_once(rest.data + 2 * SMALL_RECORD, 6 * CACHE_LINE);
		return;
	}
	/* Samples with a copy of the stack are about one size, and only their ends are read. */
	const u8 *end = rest.data + LARGE_RECORDS_AHEAD * last_size - CACHE_LINE;

	for (size_t line = 0; line < 6; line++)
		prefetch(end + line * CACHE_LINE);
}
