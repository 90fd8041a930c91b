/* Adds the workers' stacks to the profile under their names, and takes their health. */
#pragma once

#include "ingest/naming.h"
#include "ingest/pass.h"

/* Fills in the source's modules and the part of its health that concerns stacks. */
void assemble(const struct reading *reading, const struct location_index *locations_seen,
              const struct naming *naming, struct profile *profile, struct source *source);
