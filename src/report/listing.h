/* An annotated function as text, with its source, or as JSON. */
#pragma once

#include "analysis/annotation.h"
#include "base/writer.h"
#include "report/terminal.h"

struct source_places {
	string_vec folders; /* where sources that have moved may be */
	bool use_host;      /* whether the recorded paths may be tried */
};

void write_listing_text(const struct annotation *annotation, const struct profile *profile,
                        const struct source_places *places, const struct terminal *terminal,
                        struct writer *writer);
void write_listing_json(const struct annotation *annotation, struct writer *writer);
