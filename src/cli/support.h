/* The one place that knows which options a source cannot honour. */
#pragma once

#include "cli/settings.h"

/* Refuses the source where the result would be wrong, and else warns of what has no effect. */
bool check_support(const struct settings *settings, struct source *source, struct error *error);
/* Of the options about symbols and unwinding, where no source has any use for them. */
void warn_of_unused_symbols(const struct settings *settings, const struct view *view,
                            struct notes *warnings);
