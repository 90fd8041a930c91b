/*
 * A CPU runs one thread for many samples in a row. Taking such a run as one spares the thread that
 * orders records nearly all its work for each sample.
 */
#pragma once

#include "perfdata/scanner.h"

/*
 * Sets the followers of a framed sample from `rest`, which starts right after it. Each is checked
 * as record_frame() would, and one that is followed by damage is left for the scanner to judge.
 */
void followers_gather(struct scanner *scanner, struct bytes rest, struct record *sample);

/*
 * Keeps the followers up to that time, which must leave some, and makes `next` the run of the
 * others. False if they are no longer the records that were gathered.
 */
bool followers_split(struct record *sample, bool swap, u64 time, struct record *next);
