/* What a user should know before trusting a profile, and what would make it better. */
#pragma once

#include "profile/profile.h"

/* Below this share a flaw is ordinary, and a warning would only teach people to ignore them. */
#define WARNING_SHARE 0.01

/* Nothing for a healthy source. */
void diagnose(const struct source *source, struct notes *warnings);
/* The other events that have samples, if the user did not choose. */
void note_other_events(const struct source *source, struct notes *notes);
/* Such as "3.2% unresolved, recovered from damage"; nothing if all is well. */
void summarize_health(const struct health *health, struct text *summary);
const char *cut_cause_name(enum walk_end end);
