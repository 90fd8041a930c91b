/* What a sample's data source, as perf mem record takes it, says of a load or store. */
#pragma once

#include "base/text.h"

/* Such as "L2", "remote RAM", "L1 miss" or "unknown". */
void add_memory_level(struct text *text, u64 data_source);
/* Such as "load" or "store". */
const char *memory_operation_name(u64 data_source);
