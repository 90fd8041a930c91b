/* Adds the weights of one profile to a view: all of them, or those of its time range. */
#pragma once

#include "view/options.h"
#include "view/selection.h"
#include "view/view.h"

/* `nodes` are those of place_totals(). `shift` is added to the time of every sample. The
 * weights go to `own`, which has an amount for each node. */
void count_selection(struct view *view, const struct selection *selection, const u32 *nodes,
                     const struct request *request, struct view_needs needs, u64 shift,
                     struct amount *own);
