/* Finds the node of the view's tree at which each selected total of a profile counts. */
#pragma once

#include "view/labels.h"

/* By total; NO_ID for one that is not selected, or that the rules drop. To be freed. */
u32 *place_totals(struct labeller *labeller, const struct selection *selection);
