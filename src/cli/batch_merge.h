/* batch --merge: the sum of the pprof outputs that a manifest lists. */
#pragma once

#include "batch/manifest.h"
#include "cli/session.h"

bool batch_merge(struct session *session, const struct manifest *manifest);
