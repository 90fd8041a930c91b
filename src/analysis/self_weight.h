/*
 * Which call a stack's weight is the self of: its innermost, unless the stack is a wait. All waits
 * end in the scheduler, so a wait belongs to its place, the last call before the kernel. A thread
 * of the kernel waits in its last call before the scheduler. viewer/self_weight.js does the same.
 */
#pragma once

#include "view/view.h"

/* For each node, the node of that call, or ROOT if the stack has no code. To be freed. */
u32 *self_nodes(const struct view *view);
/* Likewise its frame, or NO_ID. */
u32 *leaf_functions(const struct view *view);
/* For each node, whether its stack is a wait. To be freed. */
bool *waiting_nodes(const struct view *view);
/* Whether any frame says why a thread waited. */
bool view_has_waits(const struct view *view);
