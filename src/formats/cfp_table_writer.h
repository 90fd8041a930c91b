/* Writes a profile's tables and samples as the columns of a .cfp's blocks. */
#pragma once

#include "formats/cfp_blocks.h"
#include "formats/cfp_excerpt.h"

/* The tables must be canonical. `mappings` has the id in the file of each of the source's. */
void cfp_write_tables(struct block_writer *blocks, enum block_kind kind,
                      const struct source *source, const struct profile *tables,
                      const u32 *mappings);
/* `totals` has the id in the file of each of the profile's, or NO_ID to leave its samples out. */
void cfp_write_samples(struct block_writer *blocks, const struct profile *profile,
                       struct window window, const u32 *totals);
