/* A timeline as a sparkline, a heat map or JSON. */
#pragma once

#include "analysis/timeline.h"
#include "base/writer.h"
#include "report/terminal.h"

struct timeline_report {
	const struct view *view;
	const struct timeline *timeline;
	const char *arguments; /* the inputs and options that gave it, ready for a shell */
	const char *time_option;
};

void write_timeline_text(const struct timeline_report *report, const struct terminal *terminal,
                         struct writer *writer);
void write_timeline_svg(const struct timeline_report *report, struct writer *writer);
void write_timeline_json(const struct timeline_report *report, struct writer *writer);
