/* index.html: a batch's manifest as a table for people. */
#pragma once

#include "batch/manifest.h"

void write_index(const struct manifest *manifest, struct writer *writer);
/* Whether write_index() of any version wrote it. */
bool is_index_page(struct bytes page);
