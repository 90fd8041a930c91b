/* A timeline as a picture: a heat map with its bursts outlined. */
#pragma once

#include "analysis/burst_text.h"
#include "base/writer.h"

void write_timeline_svg(const struct timeline_report *report, struct writer *writer);
