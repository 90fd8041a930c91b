/*
 * The records of a few megabytes of one stream. Any thread can list them, and it groups them so
 * that the reader has nothing to do for a single record until that is due.
 */
#pragma once

#include "perfdata/sample_run.h"

struct listed_record {
	u64 time; /* 0 if it is not to be ordered by time */
	const u8 *start;
	struct record_header header;
	u32 place; /* among all records of the segment */
	u32 event;
};

enum record_list {
	LIST_OF_RUNS,
	LIST_OF_OTHERS, /* which no run may overtake */
	LIST_COUNT,
};

/* Neighbours in one list whose times do not fall, as a CPU's buffer has them. */
struct sequence {
	enum record_list list;
	u32 first, count;
};

/* The sequences up to a round marker, or to the end of the segment. */
struct stretch {
	u32 first_sequence, sequence_count;
	u64 bytes, newest;
	bool ends_with_marker;
	u32 ownerless_samples, unknown_records, an_unknown_type;
};

struct segment {
	bool by_time, gathers_runs;
	VEC(struct listed_record) lists[LIST_COUNT];
	VEC(struct run_tail) tails; /* parallel to the list of runs */
	VEC(struct sequence) sequences;
	VEC(struct stretch) stretches;
	u64 position; /* how much of the stream is behind its end */
	bool is_last;

	/* The sequence that each list may still add to, or NO_ID, and its last time. */
	u32 open_sequence[LIST_COUNT];
	u64 open_until[LIST_COUNT];
};

/* Before its first use too. */
void segment_clear(struct segment *segment);
void segment_release(struct segment *segment);

/*
 * Adds a record, and with a sample the run that follows it in `rest`, as far as `reach` allows.
 * Returns how much of `rest` that took.
 */
size_t segment_add(struct segment *segment, struct scanner *scanner, struct record *record,
                   struct bytes rest, size_t reach);
/* For the record that the scanner has just returned. Its run's samples start before `end`. */
void segment_add_scanned(struct segment *segment, struct scanner *scanner, struct record *record,
                         size_t end);

/* Without its run. */
static inline void listed_record_read(const struct listed_record *listed,
                                      const struct capture *capture, struct record *record)
{
	record_set(record, listed->start, listed->header);
	record->event = &capture->events.items[listed->event];
	record->time = listed->time;
}
