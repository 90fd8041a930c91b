/* What was recorded, and how far it can be trusted. The profile has one source. */
#pragma once

#include "base/writer.h"
#include "profile/profile.h"

void write_info_text(const struct profile *profile, struct writer *writer);
void write_info_json(const struct profile *profile, struct writer *writer);
