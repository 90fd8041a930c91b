/* Tells which stacks lack their outer frames. */
#pragma once

#include "view/selection.h"

/* Sets the flags of the selected totals. */
void mark_cut_totals(struct selection *selection);
