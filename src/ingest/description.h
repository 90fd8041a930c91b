/* What a source says of its capture besides the stacks: the recording, events, processes and notes.
 */
#pragma once

#include "ingest/ingestion.h"

/* After the naming, which is when damage to symbol files shows. */
void describe_source(struct profile *profile, const struct analysis *analysis,
                     struct source *source);
