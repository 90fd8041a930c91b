/* What the fuzzing harnesses share. scripts/fuzz builds and runs them. */
#pragma once

#include "base/types.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#define FUZZ_SPOOL_LIMIT (32 * MIB)
