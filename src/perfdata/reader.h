/*
 * The records of a whole capture in time order.
 *
 * perf copies each CPU's buffer in turn, then writes a round marker. A record can be older than
 * some of the round before its own, but not than any of the round before that: so each marker
 * releases what is no newer than the newest record seen at the previous marker. The files of a
 * --threads directory have no markers, but each is one buffer, so they are read side by side.
 *
 * Without markers a mapped file is sorted whole. Decoded records cannot all be held, so a marker is
 * assumed every so many bytes. A record that shows this to be wrong is called late.
 */
#pragma once

#include "base/pool.h"
#include "perfdata/record.h"

struct reader_options {
	struct pool *pool;
	struct progress *progress;
	/* With runs, samples keep their order against other records, but not among threads. */
	bool gathers_runs;
	/* Hold up to 512 MiB of decoded records where markers are missing, and not just 64. */
	bool holds_much;
	bool stops_at_late_record;
};

struct reader;

struct reader *reader_create(const struct capture *capture, struct reader_options options);
void reader_destroy(struct reader *reader);

/* Only the kernel's record types. The bytes stay valid until reader_reclaim() passes them. */
bool reader_next(struct reader *reader, struct record *record);
/* How many records reader_next() has returned. */
u64 reader_delivered(const struct reader *reader);
void reader_reclaim(struct reader *reader, u64 finished);

/* Whether records were seen to change after they had been checked. */
bool reader_saw_rewrite(const struct reader *reader);
bool reader_saw_late_record(const struct reader *reader);
/* Once it has ended. `remarks` gets what was skipped without being damage. */
void reader_report(const struct reader *reader, struct notes *damage, struct notes *remarks);
