/* What to tell the user about a view: why it is empty, and what to know before trusting it. */
#pragma once

#include "cli/session.h"

/* False, with the reason, unless the view has something to show that can be trusted to add up. */
bool check_view(struct session *session, const struct view *view, struct view_needs needs);

/* Those about one source of a view. */
void add_source_warnings(const struct session *session, const struct view_source *source,
                         struct notes *warnings);
/* Those about the options. */
void add_view_warnings(const struct session *session, const struct view *view,
                       struct notes *warnings);

/* Whether --strict does. */
bool strict_objects(const struct session *session, const struct view *view);
/* Prints the warnings. The result is what --strict makes of the view. */
enum exit_status session_conclude(struct session *session, const struct view *view);
/* If `with` has inlined frames that an input of `without` may only lack. They can be one view. */
void warn_of_unlike_inlining(const struct view *with, const struct view *without,
                             struct notes *warnings);
