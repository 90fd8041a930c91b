/* Hides and renames the frames of a view, and collapses recursion. */
#pragma once

#include "view/rules.h"
#include "view/view.h"

/* Patterns for hiding see the names as they were. No sample is lost. */
bool apply_edits(const struct rules *rules, struct view *view, struct error *error);
