/* Adds the workers' stacks to the profile under their names, and takes their health. */
#pragma once

#include "profile/naming.h"
#include "profile/reading.h"

/* Fills in the source's modules and the part of its health that concerns stacks. */
void assemble(const struct reading *reading, const struct census *census,
              const struct naming *naming, struct profile *profile, struct source *source);
