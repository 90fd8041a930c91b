/* Finds the text of the sampled lines for --source, where annotate would find it. */
#pragma once

#include "cli/session.h"
#include "graph/page_data.h"
#include "symbols/source_files.h"

struct page_source {
	struct source_text text;
	const struct settings *settings;
	const struct collector *collector;
	/* Each module has its own, since its binary decides which paths may be followed. */
	struct interner modules;
	VEC(struct source_files) files;
	struct text line;
};

struct page_source page_source_start(const struct settings *settings,
                                     const struct collector *collector);
/* Keeps outputs from replacing the files that were read, and warns if there were none. */
void page_source_conclude(const struct page_source *source, struct session *session,
                          struct notes *warnings);
void page_source_release(struct page_source *source);
