/* What a user should know before trusting a profile, and what would make it better. */
#pragma once

#include "profile/profile.h"

/* Below this share a flaw is ordinary, and a warning would only teach people to ignore them. */
#define WARNING_SHARE 0.01
/* Some chains break in any program that calls a library built without frame pointers. */
#define SHORT_WARNING_SHARE 0.10

/* Nothing for a healthy source. */
void diagnose(const struct source *source, struct notes *warnings);
/* The other events that have samples, if the user did not choose. */
void note_other_events(const struct source *source, struct notes *notes);
/* Such as "3.2% unnamed (no names in app: leaf of 3.2%), 1.0% cut"; nothing if all is well. */
void summarize_health(const struct profile *profile, struct text *summary);
/* A sentence on how to supply the worst of the missing names; nothing if few are missing. */
void summarize_fix(const struct profile *profile, struct text *fix);
/* Whether there is nothing to warn of. */
bool is_healthy(const struct health *health);
const char *cut_cause_name(enum walk_end end);
