/*
 * The records of a whole capture in time order.
 *
 * perf copies each CPU's buffer in turn, then writes a round marker. A record can be older than
 * some of the round before its own, but not than any of the round before that: so each marker
 * releases what is no newer than the newest record seen at the previous marker. The files of a
 * --threads directory have no markers, but each is one buffer, so they are read side by side.
 */
#pragma once

#include "perfdata/record.h"

struct reader;

/* With runs, samples keep their order against other records, but not among threads. */
struct reader *reader_create(const struct capture *capture, bool gathers_runs,
                             struct progress *progress);
void reader_destroy(struct reader *reader);

/* Only the kernel's record types. The bytes stay valid until reader_reclaim() passes them. */
bool reader_next(struct reader *reader, struct record *record);
/* How many records reader_next() has returned. */
u64 reader_delivered(const struct reader *reader);
void reader_reclaim(struct reader *reader, u64 finished);

/* Whether records were seen to change after they had been checked. */
bool reader_saw_rewrite(const struct reader *reader);
/* Once it has ended. `remarks` gets what was skipped without being damage. */
void reader_report(const struct reader *reader, struct notes *damage, struct notes *remarks);
