/*
 * Many views as one table, matched by name alone. A row is a function's own weight, its total, or
 * the calls from one function to another; a column is one view or the sum of several. No stacks are
 * kept, so its size follows the frames and the columns.
 */
#pragma once

#include "analysis/alignment.h"

enum row_kind { ROW_SELF, ROW_TOTAL, ROW_CALL };

/* A stack counts once in a row, however often it recurses. */
struct row {
	enum row_kind kind;
	u32 frame;  /* in the matrix's `common` */
	u32 caller; /* for ROW_CALL, else NO_ID */
};

struct cell {
	u32 row;
	u32 samples;   /* stops at the largest u32 */
	double weight; /* in whole units, whatever the views' decimals */
};

struct column {
	VEC(struct cell) cells; /* those that are not empty, by row */
	double weight, samples, seconds;
	u32 views;
	bool lacks_counts;   /* a view has weights that cannot be sample counts */
	bool lacks_duration; /* a view does not say how long it ran */
};

/* Ids depend on the order in which views are added, and must not order output. */
struct matrix {
	struct view common; /* has only frames, and the event and unit of the first view */
	VEC(struct row) rows;
	VEC(struct column) columns;
	id_vec self_rows, total_rows; /* by frame */

	id_vec frame_of_name;
	struct index call_index;
};

void matrix_init(struct matrix *matrix);
void matrix_release(struct matrix *matrix);

/*
 * Adds to that column, which is made if it is new, with empty ones before it. Nothing is borrowed
 * from the view, which must not be reversed.
 */
void matrix_add(struct matrix *matrix, size_t column, const struct view *view);

/* All zeros but the row if it is empty. */
struct cell column_cell(const struct column *column, u32 row);
