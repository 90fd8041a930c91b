/* The exports that have every sample, in time order. The profile must have kept its moments. */
#pragma once

#include "base/writer.h"
#include "profile/profile.h"

void write_speedscope(const struct profile *profile, struct writer *writer);
/* Fails if there are no times. */
bool write_script(const struct profile *profile, struct writer *writer, struct error *error);
