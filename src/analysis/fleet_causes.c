#include "analysis/fleet_causes.h"

#include <math.h>

#include "analysis/balance.h"
#include "analysis/self_weight.h"

/* Calls that carry less of a change than this are not followed. */
#define NEGLIGIBLE_PART 0.02
#define DEEPEST_SEARCH 256
/* Noise may excuse so much of a move between a function and its callers or callees. */
#define MOST_TOLERANCE_OF_RELATIVES 0.6
/* A call appears or vanishes if its share changes by this factor. */
#define APPEARING_FACTOR 5
/* A thread that waits in a new place has less time for the old ones, which thus shrink a lot. */
#define APPEARING_FACTOR_OF_WAITS 50

/* Every row's mean share on the two sides of one shift. */
struct contrast {
	const struct fleet_table *table;
	const struct shift *shift;
	u32 frame;
	double sign; /* of the shift */
	bool has_waits;
	double *shares[SIDES];
	id_vec calls; /* the rows of those that changed either way, in the order of their names */
};

static const struct row *row_of(const struct contrast *contrast, u32 row)
{
	return &contrast->table->matrix.rows.items[row];
}

/* Positive if it went the way of the shift. */
static double change_of(const struct contrast *contrast, u32 row)
{
	return contrast->sign * (contrast->shares[AFTER][row] - contrast->shares[BEFORE][row]);
}

static u32 self_row(const struct contrast *contrast, u32 frame)
{
	return contrast->table->matrix.self_rows.items[frame];
}

static u32 total_row(const struct contrast *contrast, u32 frame)
{
	return contrast->table->matrix.total_rows.items[frame];
}

static int compare_calls(const void *left, const void *right, void *context)
{
	const struct matrix *matrix = context;
	const struct row *a = &matrix->rows.items[*(const u32 *)left];
	const struct row *b = &matrix->rows.items[*(const u32 *)right];
	int order = compare_frames(&matrix->common, a->caller, b->caller);

	return order ? order : compare_frames(&matrix->common, a->frame, b->frame);
}

static void average_side(struct contrast *contrast, int side)
{
	const struct fleet_table *table = contrast->table;
	double *shares = NEW_ARRAY(double, table->matrix.rows.count), samples = 0;

	vec_each(group, &table->groups) {
		if (side_of_shift(contrast->shift, group->step, group->host) != side)
			continue;
		samples += group->samples;
		vec_each(cell, &group_column(table, group)->cells)
			shares[cell->row] += cell->weight * group->scale * group->samples;
	}
	for (size_t row = 0; row < table->matrix.rows.count; row++)
		shares[row] /= samples;
	contrast->shares[side] = shares;
}

static struct contrast contrast_of(const struct fleet_table *table, const struct shift *shift)
{
	struct contrast contrast = {table, shift, table->matrix.rows.items[shift->row].frame,
	                            copysign(1, shift->after - shift->before),
	                            view_has_waits(&table->matrix.common)};
	double least = NEGLIGIBLE_PART * fabs(shift->after - shift->before);

	for (int side = 0; side < SIDES; side++)
		average_side(&contrast, side);
	for (u32 row = 0; row < table->matrix.rows.count; row++)
		if (row_of(&contrast, row)->kind == ROW_CALL &&
		    fabs(change_of(&contrast, row)) > least)
			vec_push(&contrast.calls, row);
	if (contrast.calls.count)
		qsort_r(contrast.calls.items, contrast.calls.count, sizeof(u32), compare_calls,
		        (void *)&table->matrix);
	return contrast;
}

static void contrast_release(struct contrast *contrast)
{
	free(contrast->shares[BEFORE]);
	free(contrast->shares[AFTER]);
	vec_free(&contrast->calls);
}

enum direction { TO_CALLERS, TO_CALLEES };

/*
 * For each caller, the part of the shift that lies below it; or for each callee, the part of its
 * own change that lies below the shift. A function's change is shared out over the calls to it, as
 * in gprof.
 */
static double *follow_calls(const struct contrast *contrast, enum direction direction)
{
	size_t count = contrast->table->matrix.common.frames.count;
	SCOPED(memory) double *incoming = NEW_ARRAY(double, count);
	double *parts = NEW_ARRAY(double, count);
	bool has_grown = true;

	vec_each(call, &contrast->calls)
		incoming[row_of(contrast, *call)->frame] += fmax(change_of(contrast, *call), 0);
	parts[contrast->frame] = 1;
	for (int depth = 0; depth < DEEPEST_SEARCH && has_grown; depth++) {
		SCOPED(memory) double *next = NEW_ARRAY(double, count);

		vec_each(call, &contrast->calls) {
			const struct row *row = row_of(contrast, *call);

			if (change_of(contrast, *call) <= 0)
				continue;
			double part = change_of(contrast, *call) / incoming[row->frame];

			if (direction == TO_CALLERS)
				next[row->caller] += part * parts[row->frame];
			else
				next[row->frame] += part * parts[row->caller];
		}
		has_grown = false;
		for (size_t i = 0; i < count; i++) {
			has_grown |= fmin(next[i], 1) > parts[i] + 1e-4;
			parts[i] = fmax(parts[i], fmin(next[i], 1));
		}
	}
	return parts;
}

static u32 distance(u32 a, u32 b)
{
	return MAX(a, b) - MIN(a, b);
}

/* Noise can misplace a change by a step, or by more in a long series. */
static bool coincide(const struct shift *a, const struct shift *b)
{
	u32 shortest = MIN(b->at - b->since, b->until - b->at);

	if (a->host != NO_ID || b->host != NO_ID)
		return a->host == b->host;
	return distance(a->at, b->at) <= MAX(shortest / 4, 1);
}

/* A caller has the changes of all its callees, so its own may be found anywhere between them. */
static bool lies_within(const struct shift *shift, u32 step)
{
	return step > shift->since && step < shift->until;
}

/* `unexplained` has the size of each shift, less what the causes so far account for. */
static void explain_shifts(const struct contrast *contrast, const shift_vec *shifts,
                           double *unexplained)
{
	const struct shift *cause = contrast->shift;
	SCOPED(memory) double *above = follow_calls(contrast, TO_CALLERS);
	SCOPED(memory) double *below = follow_calls(contrast, TO_CALLEES);
	bool has_callees = row_of(contrast, cause->row)->kind == ROW_TOTAL;

	for (size_t i = 0; i < shifts->count; i++) {
		const struct shift *shift = &shifts->items[i];
		const struct row *row = row_of(contrast, shift->row);
		bool same_way = contrast->sign * (shift->after - shift->before) > 0;
		bool sees_it = coincide(cause, shift) || lies_within(shift, cause->at);
		double as_caller = 0, as_callee = 0;

		if (shift->row == cause->row || shift->host != cause->host)
			continue;
		/* The end of a passing change is one in the other direction. */
		if (!same_way)
			sees_it = cause->kind == FINDING_TRANSIENT &&
			          lies_within(shift, cause->until);
		if (row->kind == ROW_TOTAL && sees_it)
			as_caller = above[row->frame] * fabs(cause->after - cause->before);
		if (has_callees && same_way && coincide(cause, shift))
			as_callee = below[row->frame] * fabs(shift->after - shift->before);
		unexplained[i] -= fmax(as_caller, as_callee);
	}
}

/* Through the callers that carry most of the change. */
static id_vec path_of(const struct contrast *contrast)
{
	SCOPED(memory) bool *is_used = NEW_ARRAY(bool, contrast->table->matrix.common.frames.count);
	SCOPED(vec) id_vec upward = {0};
	id_vec path = {0};

	for (u32 frame = contrast->frame; frame != NO_ID;) {
		u32 caller = NO_ID;
		double most = 0;

		if (frame == contrast->frame || !is_unevenly_named(contrast->table, frame))
			vec_push(&upward, frame);
		is_used[frame] = true;
		for (u32 id = 0; id < contrast->table->matrix.rows.count; id++) {
			const struct row *row = row_of(contrast, id);

			if (row->kind != ROW_CALL || row->frame != frame || is_used[row->caller])
				continue;
			/* Above a frame whose total stayed as it was, the widest caller serves. */
			double score =
				fmax(change_of(contrast, id), 0) +
				0.01 * (contrast->shares[BEFORE][id] + contrast->shares[AFTER][id]);
			bool wins_tie = score == most && caller != NO_ID &&
			                compare_frames(&contrast->table->matrix.common, row->caller,
			                               caller) < 0;

			if (score > most || wins_tie) {
				most = score;
				caller = row->caller;
			}
		}
		frame = caller;
	}
	while (upward.count)
		vec_push(&path, upward.items[--upward.count]);
	return path;
}

/* The rows that may have lost what a shift gained, or the other way round. */
struct transfer {
	id_vec rows;
	double gained, lost;
	u32 main_row; /* that lost most */
};

static void transfer_release(struct transfer *transfer)
{
	vec_free(&transfer->rows);
}

static void add_to_transfer(struct transfer *transfer, const struct contrast *contrast, u32 row)
{
	double change = change_of(contrast, row);

	if (!transfer->rows.count || change < change_of(contrast, transfer->main_row))
		transfer->main_row = row;
	vec_push(&transfer->rows, row);
	transfer->gained += fmax(change, 0);
	transfer->lost += fmax(-change, 0);
}

static bool appears_or_vanishes(const struct contrast *contrast, u32 row)
{
	double before = contrast->shares[BEFORE][row], after = contrast->shares[AFTER][row];
	double factor = contrast->has_waits ? APPEARING_FACTOR_OF_WAITS : APPEARING_FACTOR;

	return fmax(before, after) > factor * fmin(before, after);
}

/* A split, an inlining or a rename: its callers' own code, and their calls that come or go. */
static void look_beside(const struct contrast *contrast, struct transfer *transfer)
{
	bool is_replaced = appears_or_vanishes(contrast, contrast->shift->row);

	vec_each(call, &contrast->calls) {
		u32 caller = row_of(contrast, *call)->caller;

		if (row_of(contrast, *call)->frame != contrast->frame ||
		    change_of(contrast, *call) < 0)
			continue;
		add_to_transfer(transfer, contrast, self_row(contrast, caller));
		vec_each(other, &contrast->calls) {
			const struct row *row = row_of(contrast, *other);

			if (row->caller == caller && row->frame != contrast->frame && is_replaced &&
			    appears_or_vanishes(contrast, *other))
				add_to_transfer(transfer, contrast, *other);
		}
	}
}

static bool has_gained_calls_from(const struct contrast *contrast, u32 caller)
{
	vec_each(call, &contrast->calls)
		if (row_of(contrast, *call)->caller == caller &&
		    row_of(contrast, *call)->frame == contrast->frame)
			return change_of(contrast, *call) > 0;
	return false;
}

/*
 * The same work under another caller: the other calls to its callees. Unrelated waits share their
 * system calls, so there only the function's own callers count.
 */
static void look_below(const struct contrast *contrast, struct transfer *transfer)
{
	vec_each(call, &contrast->calls) {
		const struct row *row = row_of(contrast, *call);

		if (row->caller != contrast->frame || change_of(contrast, *call) < 0)
			continue;
		vec_each(other, &contrast->calls)
			if (row_of(contrast, *other)->frame == row->frame && *other != *call &&
			    (!contrast->has_waits ||
			     has_gained_calls_from(contrast, row_of(contrast, *other)->caller)))
				add_to_transfer(transfer, contrast, *other);
	}
}

/* Of the difference between the sides, from the spread of their groups; 0 if there is none. */
static double standard_error(const struct contrast *contrast, u32 row)
{
	const struct fleet_table *table = contrast->table;
	double squares = 0, counts[SIDES] = {0};

	vec_each(group, &table->groups) {
		int side = side_of_shift(contrast->shift, group->step, group->host);

		if (side == SIDES)
			continue;
		squares += pow(group->scale * group_weight(table, group, row) -
		                       contrast->shares[side][row],
		               2);
		counts[side]++;
	}
	double variance = squares / fmax(counts[BEFORE] + counts[AFTER] - 2, 1);

	return sqrt(variance * (1 / counts[BEFORE] + 1 / counts[AFTER]));
}

/* A wide neighbour that shrank by chance must not hide a regression. */
static bool is_balanced(const struct contrast *contrast, const struct transfer *transfer,
                        enum direction direction)
{
	if (!transfer->rows.count)
		return false;
	double gained = transfer->gained + change_of(contrast, contrast->shift->row);
	double error = standard_error(contrast, transfer->main_row);
	double noise = 3 * hypot(error, standard_error(contrast, contrast->shift->row));
	bool is_sibling =
		direction == TO_CALLERS && row_of(contrast, transfer->main_row)->kind == ROW_CALL;
	double most = is_sibling ? MOST_TOLERANCE_OF_SIBLINGS : MOST_TOLERANCE_OF_RELATIVES;

	return changes_cancel(gained, -transfer->lost, noise, most) &&
	       -change_of(contrast, transfer->main_row) > LEAST_EVIDENCE_OF_LOSS * error;
}

static u32 other_party(const struct contrast *contrast, u32 row, enum direction direction)
{
	return direction == TO_CALLEES ? row_of(contrast, row)->caller
	                               : row_of(contrast, row)->frame;
}

/* The causes that are the other end of the move are then no findings of their own. */
static void look_for_move(const struct fleet_table *table, fleet_cause_vec *causes,
                          struct fleet_cause *cause, bool *is_absorbed)
{
	SCOPED(contrast) struct contrast contrast = contrast_of(table, &cause->shift);

	for (enum direction direction = TO_CALLERS; direction <= TO_CALLEES; direction++) {
		SCOPED(transfer) struct transfer transfer = {0};

		if (direction == TO_CALLERS)
			look_beside(&contrast, &transfer);
		else
			look_below(&contrast, &transfer);
		if (!is_balanced(&contrast, &transfer, direction))
			continue;
		cause->shift.kind = FINDING_MOVED;
		cause->counterpart = other_party(&contrast, transfer.main_row, direction);
		vec_each(row, &transfer.rows) {
			u32 frame = other_party(&contrast, *row, direction);

			vec_each(other, causes)
				is_absorbed[other - causes->items] |=
					other != cause && coincide(&cause->shift, &other->shift) &&
					row_of(&contrast, other->shift.row)->frame == frame;
		}
		return;
	}
}

static void set_moves_apart(const struct fleet_table *table, fleet_cause_vec *causes)
{
	SCOPED(memory) bool *is_absorbed = NEW_ARRAY(bool, causes->count);
	size_t kept = 0;

	/* Regressions first, so that a renamed function is reported by its new name. */
	for (enum finding_kind kind = FINDING_REGRESSION; kind <= FINDING_IMPROVEMENT; kind++)
		for (size_t i = 0; i < causes->count; i++)
			if (!is_absorbed[i] && causes->items[i].shift.kind == kind)
				look_for_move(table, causes, &causes->items[i], is_absorbed);
	for (size_t i = 0; i < causes->count; i++) {
		if (is_absorbed[i])
			vec_free(&causes->items[i].path);
		else
			causes->items[kept++] = causes->items[i];
	}
	causes->count = kept;
}

/* High where a change is both large and a large part of the function, as at its cause. */
static double concentration(const struct shift *shift)
{
	return pow(shift->after - shift->before, 2) / (shift->after + shift->before);
}

static int compare_shifts(const void *left, const void *right)
{
	const struct shift *a = left, *b = right;
	int order = COMPARE(concentration(b), concentration(a));

	order = order ? order : strcmp(a->name, b->name);
	order = order ? order : COMPARE(a->at, b->at);
	order = order ? order : COMPARE(a->host, b->host);
	return order ? order : COMPARE(a->row, b->row);
}

/* A caller that only passes a change on gives way to the shift of its callee, or its own code. */
static const struct shift *inner_shift(const struct contrast *contrast, const shift_vec *shifts,
                                       const double *unexplained)
{
	const struct shift *outer = contrast->shift;
	double size = change_of(contrast, outer->row);
	SCOPED(memory) double *below = follow_calls(contrast, TO_CALLEES);

	if (row_of(contrast, outer->row)->kind != ROW_TOTAL)
		return NULL;
	for (const struct shift *shift = outer + 1; shift < shifts->items + shifts->count;
	     shift++) {
		u32 frame = row_of(contrast, shift->row)->frame;

		if (concentration(shift) < 0.75 * concentration(outer))
			break;
		if (shift->row != outer->row && coincide(outer, shift) &&
		    unexplained[shift - shifts->items] > 0.5 * size &&
		    below[frame] * change_of(contrast, shift->row) > 0.85 * size &&
		    change_of(contrast, total_row(contrast, frame)) > 0)
			return shift;
	}
	return NULL;
}

fleet_cause_vec find_fleet_causes(const struct fleet_table *table, shift_vec *shifts)
{
	SCOPED(memory) double *unexplained = NEW_ARRAY(double, shifts->count);
	fleet_cause_vec causes = {0};

	vec_sort(shifts, compare_shifts);
	for (size_t i = 0; i < shifts->count; i++)
		unexplained[i] = fabs(shifts->items[i].after - shifts->items[i].before);
	for (size_t i = 0; i < shifts->count; i++) {
		const struct shift *shift = &shifts->items[i];

		if (unexplained[i] < 0.6 * fabs(shift->after - shift->before))
			continue;
		SCOPED(contrast) struct contrast contrast = contrast_of(table, shift);

		if (inner_shift(&contrast, shifts, unexplained))
			continue;
		explain_shifts(&contrast, shifts, unexplained);
		vec_push(&causes, (struct fleet_cause){*shift, path_of(&contrast), NO_ID});
	}
	set_moves_apart(table, &causes);
	return causes;
}

void fleet_causes_release(fleet_cause_vec *causes)
{
	vec_each(cause, causes)
		vec_free(&cause->path);
	vec_free(causes);
}
