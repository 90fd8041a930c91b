/* A call tree as text, JSON or CSV. */
#pragma once

#include "analysis/call_tree.h"
#include "base/writer.h"
#include "report/terminal.h"

struct call_tree {
	const struct view *view;
	struct call_tree_options options;
	tree_row_vec rows;
	const char *how_to_show_all;
};

void write_call_tree_text(const struct call_tree *tree, const struct terminal *terminal,
                          struct writer *writer);
void write_call_tree_json(const struct call_tree *tree, struct writer *writer);
void write_call_tree_csv(const struct call_tree *tree, struct writer *writer);
