/* The same samples, arranged in another tree over the same frames. Each result is to be released.
 */
#pragma once

#include "profile/profile.h"

/* An item for a node that stands for its parent's own time, where that falls between its calls. */
#define OWN_TIME (NO_ID - 1)

/* Stacks merged from their leaves. `new_nodes`, if not null, gets the new place of each stack. */
struct tree reversed_tree(const struct tree *tree, u32 *new_nodes);
/* Each thread's moments in time order; only neighbours merge. A node's children are in that order.
 */
struct tree chronological_tree(const struct profile *profile);

/* Makes `tree` the profile's. Moments follow their stacks by `new_nodes`, and go if that is NO_ID.
 */
void profile_replace_tree(struct profile *profile, struct tree tree, const u32 *new_nodes);
/* Merges the frames that differ only in their lines. */
void profile_drop_lines(struct profile *profile);
void profile_reverse(struct profile *profile);
