/* A comparison as tables of text, and as JSON. */
#pragma once

#include "analysis/comparison.h"
#include "base/writer.h"
#include "report/terminal.h"

void write_diff_text(const struct comparison *comparison, const struct terminal *terminal,
                     struct writer *writer);
/* The causes alone, to go with a graph. */
void write_diff_verdict(const struct comparison *comparison, const struct terminal *terminal,
                        struct writer *writer);
void write_diff_json(const struct comparison *comparison, struct writer *writer);
