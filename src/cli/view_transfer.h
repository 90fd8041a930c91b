/* The stacks of a view as bytes, from a worker to the process that forked it. */
#pragma once

#include "analysis/uneven_names.h"
#include "base/cursor.h"
#include "view/view.h"

/* Null is sent as the empty string. */
void pack_string(struct text *out, const char *string);
void pack_number(struct text *out, u64 number);
void pack_view(struct text *out, const struct view *view);
void pack_modules(struct text *out, const struct view_source *source);

/* It points into the cursor's bytes. */
const char *unpack_string(struct cursor *cursor);
/* Initialises the view, which has no sources. */
void unpack_view(struct cursor *cursor, struct view *view);
/* Adds them to the counts. */
void unpack_modules(struct cursor *cursor, struct module_counts *counts);
