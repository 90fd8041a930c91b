#include "analysis/matrix.h"

#include <math.h>

#include "analysis/ranking.h"

void matrix_init(struct matrix *matrix)
{
	*matrix = (struct matrix){0};
	view_init(&matrix->common);
}

void matrix_release(struct matrix *matrix)
{
	vec_each(column, &matrix->columns)
		vec_free(&column->cells);
	vec_free(&matrix->columns);
	vec_free(&matrix->rows);
	vec_free(&matrix->self_rows);
	vec_free(&matrix->total_rows);
	vec_free(&matrix->frame_of_name);
	index_release(&matrix->call_index);
	view_release(&matrix->common);
}

static u32 add_row(struct matrix *matrix, struct row row)
{
	vec_push(&matrix->rows, row);
	return (u32)matrix->rows.count - 1;
}

static void add_rows_of_new_frames(struct matrix *matrix)
{
	for (u32 frame = (u32)matrix->self_rows.count; frame < matrix->common.frames.count;
	     frame++) {
		u32 self = add_row(matrix, (struct row){ROW_SELF, frame, NO_ID});
		u32 total = add_row(matrix, (struct row){ROW_TOTAL, frame, NO_ID});

		vec_push(&matrix->self_rows, self);
		vec_push(&matrix->total_rows, total);
	}
}

static u32 call_row(struct matrix *matrix, u32 caller, u32 callee)
{
	struct probe probe =
		index_probe(&matrix->call_index, hash_pair(pack_pair(caller, callee), 0));

	for (u32 id; index_next(&matrix->call_index, &probe, &id);)
		if (matrix->rows.items[id].caller == caller &&
		    matrix->rows.items[id].frame == callee)
			return id;
	index_insert(&matrix->call_index, &probe, matrix->rows.count);
	return add_row(matrix, (struct row){ROW_CALL, callee, caller});
}

/* What one view has in a row. */
struct row_sum {
	struct amount amount;
	u32 open; /* how many nodes on the traversal's path belong to the row */
};

typedef VEC(struct row_sum) row_sum_vec;

static void visit_row(struct row_sum *sum, bool leaving, struct amount total)
{
	if (leaving)
		sum->open--;
	else if (!sum->open++)
		amount_add(&sum->amount, total);
}

/* A wait ends at its place, so that the kernel's frames below that explain no change. */
static struct amount *totals_up_to_places(const struct view *view)
{
	struct tree moved = view->tree; /* it borrows the nodes */
	SCOPED(memory) u32 *selves = self_nodes(view);
	SCOPED(memory) struct amount *own = NEW_ARRAY(struct amount, moved.nodes.count);

	for (u32 node = 0; node < moved.nodes.count; node++)
		amount_add(&own[selves[node] == ROOT ? node : selves[node]], moved.own.items[node]);
	moved.own.items = own;
	return tree_totals(&moved);
}

static row_sum_vec sum_rows(struct matrix *matrix, const struct view *view, const u32 *frames)
{
	const struct tree *tree = &view->tree;
	SCOPED(memory) struct amount *totals = totals_up_to_places(view);
	SCOPED(memory) u32 *leaves = leaf_functions(view);
	SCOPED(children) struct children children = tree_children(tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);
	row_sum_vec sums = {0};

	vec_extend_to(&sums, matrix->rows.count);
	for (u32 id; traversal_next(&traversal, &id);) {
		struct node node = tree->nodes.items[id];
		u32 function = leaves[id] == NO_ID ? node.item : leaves[id];
		u32 frame = frames[function], caller = leaves[node.parent];

		if (!traversal.leaving)
			amount_add(&sums.items[matrix->self_rows.items[frame]].amount,
			           tree->own.items[id]);
		/* A label below a function, such as a reason for waiting, is part of it. */
		if (function != node.item)
			continue;
		visit_row(&sums.items[matrix->total_rows.items[frame]], traversal.leaving,
		          totals[id]);
		if (caller == NO_ID && node.parent != ROOT)
			caller = tree->nodes.items[node.parent].item;
		if (caller == NO_ID || frames[caller] == frame)
			continue;
		u32 row = call_row(matrix, frames[caller], frame);

		vec_extend_to(&sums, matrix->rows.count);
		visit_row(&sums.items[row], traversal.leaving, totals[id]);
	}
	return sums;
}

static void add_sums(struct column *column, const row_sum_vec *sums, const struct view *view)
{
	SCOPED(vec) VEC(struct cell) cells = {0};
	u64 divisor = sample_divisor(view);
	double unit = pow(10, view->decimals);
	struct amount total = with_samples(view, view_total(view), divisor);
	size_t next = 0;

	for (u32 row = 0; row < sums->count; row++) {
		struct amount amount = with_samples(view, sums->items[row].amount, divisor);
		struct cell cell = {row};

		if (next < column->cells.count && column->cells.items[next].row == row)
			cell = column->cells.items[next++];
		else if (amount_is_empty(amount))
			continue;
		cell.samples = (u32)MIN(saturating_add(cell.samples, amount.samples), UINT32_MAX);
		cell.weight += (double)amount.weight / unit;
		vec_push(&cells, cell);
	}
	/* There may be many thousands of columns, so none has room to spare. */
	vec_free(&column->cells);
	column->cells.items = NEW_ARRAY(struct cell, cells.count);
	column->cells.capacity = cells.count;
	vec_append(&column->cells, &cells);

	column->weight += (double)total.weight / unit;
	column->samples += (double)total.samples;
	column->seconds += view_seconds(view);
	column->views++;
	column->lacks_counts |= !view->counts_samples && total.samples >= MOST_PLAUSIBLE_SAMPLES;
	column->lacks_duration |= view_seconds(view) <= 0;
}

void matrix_add(struct matrix *matrix, size_t column, const struct view *view)
{
	struct view *common = &matrix->common;

	if (!matrix->columns.count)
		common->unit = view->unit;
	if (!common->event)
		common->event = view_copy(common, view->event);
	SCOPED(memory) u32 *frames = align_frames(common, &matrix->frame_of_name, view);

	add_rows_of_new_frames(matrix);
	SCOPED(vec) row_sum_vec sums = sum_rows(matrix, view, frames);

	vec_extend_to(&matrix->columns, column + 1);
	add_sums(&matrix->columns.items[column], &sums, view);
}

static int compare_rows_of_cells(const void *left, const void *right)
{
	return COMPARE(((const struct cell *)left)->row, ((const struct cell *)right)->row);
}

struct cell column_cell(const struct column *column, u32 row)
{
	struct cell empty = {row};

	if (!column->cells.count)
		return empty;
	const struct cell *found = bsearch(&empty, column->cells.items, column->cells.count,
	                                   sizeof(empty), compare_rows_of_cells);

	return found ? *found : empty;
}
