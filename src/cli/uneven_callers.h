/* Takes the modules that only some captures name out of both sides of a comparison. */
#pragma once

#include "view/view.h"

/*
 * Otherwise all below such a module would be told apart by which captures happen to name it. One
 * that has `function`, which may be null, stays. `note` must be empty, and says what was hidden.
 */
bool hide_uneven_callers(struct view *before, struct view *after, const char *function,
                         struct text *note, struct error *error);
