/* Warnings about the health of a source, with what would make it better. */
#pragma once

#include "view/view.h"

/* Nothing for a healthy source. */
void diagnose(const struct view_source *source, struct notes *warnings);
/* Which events are shown, if there are others that have samples. */
void note_other_events(const struct view_source *source, struct notes *notes);
/* That callers were inferred, unless hardly any were. */
void note_joined_stacks(const struct view_source *source, struct notes *notes);
