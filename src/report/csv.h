/* Text in CSV. */
#pragma once

#include "base/text.h"

/* Quoted, and followed by a comma. */
void add_csv_cell(struct text *out, const char *text);
