/* The row of one input in the table of index.html. */
#pragma once

#include "batch/entry.h"

void add_index_row(struct text *out, const json_t *entry);
