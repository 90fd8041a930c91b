/* A source as the Source message of a .cfp, and back. */
#pragma once

#include "formats/cfp_blocks.h"
#include "model/source.h"

/* `keeps_mapping` says which mappings are written. Notes about the others are left out too. */
void cfp_write_source(struct block_writer *blocks, const struct source *source,
                      const bool *keeps_mapping);
bool cfp_read_source(const Cfp__Source *message, struct source *source, struct error *error);
