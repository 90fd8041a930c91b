/* The part of a profile that the filters keep, of every event, for storing it. */
#pragma once

#include "view/options.h"

struct excerpt {
	bool *keeps_total; /* by total */
	bool *keeps_event; /* by event */
	const char *event; /* the name of the one that the options show; null for the default */
	struct window window;
};

/* The profile must be whole, with no query applied. Needs excerpt_release() even if it fails. */
bool excerpt_make(struct excerpt *excerpt, const struct profile *profile,
                  const struct view_options *options, struct error *error);
void excerpt_release(struct excerpt *excerpt);
