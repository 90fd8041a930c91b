/* Gives each address that a stack has its functions and lines, as a location of the profile. */
#pragma once

#include "ingest/location_index.h"

/*
 * `mappings` leads from modules to the source's mappings. Returns the location for each address of
 * the index, to be freed.
 */
u32 *name_addresses(const struct location_index *index, const u32 *mappings,
                    const struct ingest_options *options, struct pool *pool,
                    struct profile *profile);
