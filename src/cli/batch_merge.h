/* batch --merge: the sum of the pprof outputs that a manifest lists. */
#pragma once

#include "cli/session.h"
#include "formats/manifest.h"

bool batch_merge(struct session *session, const struct manifest *manifest);
