/* How far a view can be trusted, in a few words. */
#pragma once

#include "view/view.h"

/* Below this share a flaw is ordinary, and a warning would only teach people to ignore them. */
#define WARNING_SHARE 0.01
/* Some chains break in any program that calls a library built without frame pointers. */
#define SHORT_WARNING_SHARE 0.10

/* Ends the summary of a damaged file. */
#define RECOVERED_IN_WORDS "recovered from a damaged file"

/* Such as "3.2% unnamed (no names in app: leaf of 3.2%), 1.0% cut"; nothing if all is well. */
void summarize_health(const struct view *view, struct text *summary);
/* Whether there is nothing to warn of. */
bool is_healthy(const struct health *health);
const char *cut_cause_name(enum stack_end end);
