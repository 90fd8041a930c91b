/* A ranking as text, JSON or CSV. */
#pragma once

#include "analysis/other_ranks.h"
#include "base/writer.h"
#include "report/terminal.h"

struct top {
	const struct view *view;
	rank_vec ranks;
	size_t shown;        /* how many of them */
	const char *heading; /* of the names' column */
	const char *how_to_show_all;
	bool with_path;         /* the hottest one */
	other_ranks_vec others; /* one for each other event of the view */
	bool is_by_total;       /* so text gives the ratios of totals */
};

void top_release(struct top *top);
/* Null if the frame has no module, or its name says it. */
const char *module_beside_name(const struct view *view, u32 frame);

void write_top_text(const struct top *top, const struct terminal *terminal, struct writer *writer);
void write_top_json(const struct top *top, struct writer *writer);
void write_top_csv(const struct top *top, struct writer *writer);
