/* The latency and the source of a memory access, as fields like those of a tracepoint. */
#pragma once

#include "model/profile.h"
#include "perfdata/sample.h"

/* Adds the fields that samples of this type have, which may be none. */
void describe_memory_fields(u64 sample_type, struct source_event *described);
/* Appends a value for each of those. */
void read_memory_fields(u64 sample_type, const struct sample *sample, struct profile *profile,
                        u64_vec *values);
