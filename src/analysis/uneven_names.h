/* Modules that have names in some sources and none in others, which splits equal stacks in two. */
#pragma once

#include "analysis/alignment.h"

/*
 * Only those that are hardly ever the leaf, so that hiding them moves next to no weight. They are
 * common: perf records a library's build id only if a sample hit it. The names are the views'.
 */
string_vec unevenly_named_callers(const struct view *const views[SIDES]);
