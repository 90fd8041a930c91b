/* What was recorded, and how far it can be trusted. */
#pragma once

#include "base/writer.h"
#include "view/view.h"

void write_info_text(const struct view *view, struct writer *writer);
void write_info_json(const struct view *view, struct writer *writer);
