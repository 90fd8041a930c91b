/* Adds up the pprof outputs that a manifest lists. */
#pragma once

#include "batch/batch.h"
#include "batch/manifest.h"

bool batch_merge(const struct batch *batch, const struct manifest *manifest);
