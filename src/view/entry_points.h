/* The functions and modules at which a whole stack starts. */
#pragma once

#include "model/profile.h"

enum entry_kind {
	NO_ENTRY,
	ENTRY_BELOW_START_UP, /* main and the like: only start-up code calls it */
	ENTRY_OUTERMOST,      /* nothing calls it */
};

enum entry_kind entry_kind_at(const struct profile *profile, const struct location *location);
bool is_dynamic_loader(const struct source_mapping *mapping);
/* Or its loader. */
bool is_c_library(const struct source_mapping *mapping);
