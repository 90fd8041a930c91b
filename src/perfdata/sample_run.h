/*
 * A CPU runs one thread for many samples in a row. Taking such a run as one spares the thread that
 * orders records nearly all its work for each sample.
 */
#pragma once

#include "perfdata/scanner.h"

/*
 * Sets the run tail of a framed sample from `rest`, which starts right after it. Each sample is
 * checked as record_frame() would; one that is followed by damage is left to the scanner, and so is
 * one that starts `reach` bytes or more into `rest`.
 */
void sample_run_gather(struct scanner *scanner, struct bytes rest, size_t reach,
                       struct record *sample);

/*
 * Keeps the tail up to that time, which must leave some samples, and makes `next` the run of the
 * others. False if they are no longer the records that were gathered.
 */
bool sample_run_split(struct record *sample, bool swap, u64 time, struct record *next);
