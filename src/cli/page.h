/* Writes the HTML page: the picture of a view, and the recording that its script explores. */
#pragma once

#include "cli/session.h"

/* Makes the collector read and keep all that a page holds. Call it after adding the views. */
void prepare_for_page(struct collector *collector);
/* The view is the collector's. `path` is where the writer's text will go, or null. */
bool write_page(struct session *session, const struct collector *collector, const struct view *view,
                const char *path, struct writer *writer);
