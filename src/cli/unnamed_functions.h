/* What to tell the user about --split-unnamed. */
#pragma once

#include "cli/session.h"

/* Suggests it if much of the view is in the nameless code of binaries that are at hand. */
void advise_splitting(struct session *session, const struct view *view);
/* If it was given, and told nothing apart. */
void warn_of_no_splits(const struct session *session, const struct view *view,
                       struct notes *warnings);
/* If the addresses in the labels are of different builds. The views can be one. */
void warn_of_split_builds(const struct view *one, const struct view *other, struct notes *warnings);
