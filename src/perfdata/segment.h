/* The records of a few megabytes of one stream, found on any thread and handed to the reader. */
#pragma once

#include "perfdata/chunks.h"
#include "perfdata/sample_run.h"

struct scanned_record {
	const u8 *start;
	struct record_header header;
	const struct event *event;
	u64 time;
	struct run_tail run_tail;
};

struct segment {
	VEC(struct scanned_record) records;
	struct chunk *chunk; /* that they point into */
	bool gathers_runs;
	u64 position; /* how much of the stream is behind its end */
	bool is_last;
};

/*
 * Adds a record, and with a sample the run that follows it in `rest`, as far as `reach` allows.
 * Returns how much of `rest` that took.
 */
static inline size_t segment_add(struct segment *segment, struct scanner *scanner,
                                 struct record *record, struct bytes rest, size_t reach)
{
	struct record_header header = {record->type, record->misc,
	                               (u16)(RECORD_HEADER_BYTES + record->body.size)};

	/* The scanner may have skipped text after the sample. */
	if (segment->gathers_runs && record->type == RECORD_SAMPLE && record->event &&
	    rest.data == record->body.data + record->body.size)
		sample_run_gather(scanner, rest, reach, record);
	vec_push(&segment->records,
	         (struct scanned_record){record_start(record), header, record->event, record->time,
	                                 record->run_tail});
	return record->run_tail.bytes;
}

/* For the record that the scanner has just returned. Its run's samples start before `end`. */
static inline void segment_add_scanned(struct segment *segment, struct scanner *scanner,
                                       struct record *record, size_t end)
{
	scanner->position +=
		segment_add(segment, scanner, record, bytes_from(scanner->data, scanner->position),
	                    end - MIN(scanner->position, end));
}
