#include "analysis/fleet_moves.h"

#include <math.h>

#include "analysis/balance.h"
#include "analysis/fleet_contrast.h"

/* Noise may excuse so much of a move between a function and its callers or callees. */
#define MOST_TOLERANCE_OF_RELATIVES 0.6
/* A call appears or vanishes if its share changes by this factor. */
#define APPEARING_FACTOR 5
/* A thread that waits in a new place has less time for the old ones, which thus shrink a lot. */
#define APPEARING_FACTOR_OF_WAITS 50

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
					other != cause &&
					shifts_coincide(&cause->shift, &other->shift) &&
					row_of(&contrast, other->shift.row)->frame == frame;
		}
		return;
	}
}

void set_moves_apart(const struct fleet_table *table, fleet_cause_vec *causes)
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
