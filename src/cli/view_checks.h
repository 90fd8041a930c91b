/* Refuses a view that is empty or whose weights overflow, and says why. */
#pragma once

#include "cli/session.h"

#define WEIGHTS_OVERFLOW                                                                           \
	"the weights add up to more than 64 bits hold; --weight samples counts samples instead"

/* False, with the reason, unless the view has something to show that can be trusted to add up. */
bool check_view(struct session *session, const struct view *view, struct view_needs needs);

/* Why one source adds nothing to a view. */
void explain_empty(const struct session *session, const struct view_source *added,
                   struct error *why);
void explain_out_of_range(const struct source *source, struct error *why);
