/* Tells cost that only moved from cost that was added or saved. */
#pragma once

#include "analysis/suspects.h"

/* Sets `added`, and marks a total that changed only because its callees changed callers. */
void check_callees(struct changed_tree *tree, struct suspect *suspect);
/* Marks new and vanished functions whose cost their callers or siblings lost or gained. */
void match_moved_cost(struct changed_tree *tree, suspect_vec *causes);
