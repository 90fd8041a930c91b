/*
 * All that a comparison tests, as one array: the self weight of each function, the total of each
 * node, the self weight of each node, and the total of each function.
 */
#pragma once

#include "view/view.h"

struct row_table {
	const struct view *common;
	size_t count;
	u32 *leaves;        /* by node: the function that its own weight belongs to, or NO_ID */
	bool *is_outermost; /* by node: no caller of it has its frame */
	struct amount *own; /* by node; what row_table_fill() starts from */
	struct amount *rows;
};

struct row_table row_table_start(const struct view *common);
void row_table_release(struct row_table *table);
/* Sets the rows from `own`, and clears that. */
void row_table_fill(struct row_table *table);
