#include "analysis/fleet_causes.h"

#include <math.h>

#include "analysis/fleet_contrast.h"
#include "analysis/fleet_moves.h"

#define DEEPEST_SEARCH 256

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
		bool sees_it = shifts_coincide(cause, shift) || lies_within(shift, cause->at);
		double as_caller = 0, as_callee = 0;

		if (shift->row == cause->row || shift->host != cause->host)
			continue;
		/* The end of a passing change is one in the other direction. */
		if (!same_way)
			sees_it = cause->kind == FINDING_TRANSIENT &&
			          lies_within(shift, cause->until);
		if (row->kind == ROW_TOTAL && sees_it)
			as_caller = above[row->frame] * fabs(cause->after - cause->before);
		if (has_callees && same_way && shifts_coincide(cause, shift))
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

/* High where a change is both large and a large part of the function, as at its cause. */
static double concentration(const struct shift *shift)
{
	return pow(shift->after - shift->before, 2) / (shift->after + shift->before);
}

static int compare_shifts(const void *left, const void *right)
{
	const struct shift *a = left, *b = right;
	int order = COMPARE(concentration(b), concentration(a));

	if (!order)
		order = strcmp(a->name, b->name);
	if (!order)
		order = COMPARE(a->at, b->at);
	if (!order)
		order = COMPARE(a->host, b->host);
	return order ? order : COMPARE(a->row, b->row);
}

/* The shift of a callee, or of its own code, that has nearly all of a total's change; or null. */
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
		if (shift->row != outer->row && shifts_coincide(outer, shift) &&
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
