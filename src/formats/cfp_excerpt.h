/* The part of a profile that is stored. Nothing that only the rest uses is in the file. */
#pragma once

#include "model/profile.h"

struct cfp_excerpt {
	const bool *keeps_total; /* by total; null for all */
	struct window window;    /* ALL_TIME for all; waits are cut at its edges */
};

bool is_all_time(struct window window);
/* False if no part of the sample lies in the window. */
bool cut_to_window(const struct profile *profile, struct window window,
                   struct profile_sample *sample);
/* By total. The caller frees them. */
struct amount *excerpt_amounts(const struct profile *profile, struct cfp_excerpt excerpt);
