/* The warnings and notes that go with a view, and the exit status that --strict makes of it. */
#pragma once

#include "cli/session.h"

/* Those about one source of a view. */
void add_source_warnings(const struct session *session, const struct view_source *source,
                         struct notes *warnings);
/* Those about the options. */
void add_view_warnings(const struct session *session, const struct view *view,
                       struct notes *warnings);

/* Whether the view is flawed enough for --strict to fail. */
bool strict_objects(const struct session *session, const struct view *view);
/* Prints the warnings. The result is what --strict makes of the view. */
enum exit_status session_conclude(struct session *session, const struct view *view);
/* If `with` has inlined frames that an input of `without` may only lack. They can be one view. */
void warn_of_unlike_inlining(const struct view *with, const struct view *without,
                             struct notes *warnings);
