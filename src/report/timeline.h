/* A timeline as a sparkline or JSON. */
#pragma once

#include "analysis/burst_text.h"
#include "base/writer.h"
#include "report/terminal.h"

void write_timeline_text(const struct timeline_report *report, const struct terminal *terminal,
                         struct writer *writer);
void write_timeline_json(const struct timeline_report *report, struct writer *writer);
