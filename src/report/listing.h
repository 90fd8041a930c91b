/* An annotated function as text, with its source, or as JSON. */
#pragma once

#include "analysis/annotation.h"
#include "base/writer.h"
#include "report/terminal.h"

void write_listing_text(const struct annotation *annotation, const struct view *view,
                        const struct terminal *terminal, struct writer *writer);
void write_listing_json(const struct annotation *annotation, const struct view *view,
                        struct writer *writer);
