#include "analysis/moved_cost.h"

#include <math.h>

#include "analysis/balance.h"
#include "analysis/self_weight.h"
#include "analysis/significance.h"

/* A total of which less than this part is added has only taken over callees. */
#define LEAST_PART_ADDED (1.0 / 3)
#define MOST_TOLERANCE_OF_CALLERS 0.35

/* What a suspect's gain took from other calls, and the variance of their loss. */
struct takeover {
	double weight, variance;
};

static void add_takeover(struct takeover *taken, const struct comparison *comparison, double sign,
                         struct weights here, struct weights elsewhere)
{
	double gained = sign * (here.after - here.before);
	double lost = sign * (elsewhere.before - elsewhere.after);

	if (gained <= 0 || lost <= 0)
		return;
	taken->weight += fmin(gained, lost);
	taken->variance += noise_variance(comparison, elsewhere.before, elsewhere.after);
}

static struct takeover taken_from_any_caller(struct changed_tree *tree, const id_vec *stacks,
                                             double sign)
{
	const struct comparison *comparison = tree->comparison;
	struct takeover taken = {0};

	sums_clear(tree);
	vec_each(node, stacks)
		if (tree->table->leaves[*node] != NO_ID)
			sums_add(tree, tree->table->leaves[*node], &comparison->selves[*node]);
	vec_each(leaf, &tree->sums.frames) {
		const struct difference *all = &comparison->functions[*leaf];
		struct weights here = tree->sums.weights[*leaf];
		struct weights elsewhere = {
			fmax(0, scaled_before(comparison, all) - here.before),
			fmax(0, (double)all->amounts[AFTER].weight - here.after)};

		add_takeover(&taken, comparison, sign, here, elsewhere);
	}
	return taken;
}

/*
 * A thread that waits longer for a lock waits less for work, often in the same system call. So
 * waits have only moved if the function's own callers used to make its calls.
 */
static struct takeover taken_from_own_callers(struct changed_tree *tree, u32 frame, double sign)
{
	SCOPED(vec) VEC(struct weights) calls = {0};
	struct takeover taken = {0};

	sums_clear(tree);
	each_id(node, tree->by_frame, frame) each_id(child, tree->children, *node)
		sums_add_weights(tree, tree->nodes[*child].item, tree->totals[*child]);
	SCOPED(vec) id_vec callees = {0};

	vec_each(callee, &tree->sums.frames) {
		vec_push(&callees, *callee);
		vec_push(&calls, tree->sums.weights[*callee]);
	}
	sums_clear(tree);
	each_id(node, tree->by_frame, frame)
		each_id(sibling, tree->children, tree->nodes[*node].parent)
			sums_add_weights(tree, tree->nodes[*sibling].item, tree->totals[*sibling]);
	for (size_t i = 0; i < callees.count; i++)
		add_takeover(&taken, tree->comparison, sign, calls.items[i],
		             tree->sums.weights[callees.items[i]]);
	return taken;
}

static bool is_mostly_waiting(const struct changed_tree *tree, const struct suspect *suspect,
                              const id_vec *stacks)
{
	double change = 0;

	vec_each(node, stacks)
		if (tree->is_wait[*node])
			change +=
				absolute_change(tree->comparison, &tree->comparison->selves[*node]);
	return change / suspect->change > 0.5;
}

void check_callees(struct changed_tree *tree, struct suspect *suspect)
{
	SCOPED(vec) id_vec stacks = {0};
	double sign = copysign(1, suspect->change);

	list_stacks(tree, suspect->frame, false, &stacks);
	struct takeover taken = is_mostly_waiting(tree, suspect, &stacks)
	                                ? taken_from_own_callers(tree, suspect->frame, sign)
	                                : taken_from_any_caller(tree, &stacks, sign);

	if (tree->comparison->judges_noise &&
	    taken.weight < LEAST_EVIDENCE_OF_LOSS * sqrt(taken.variance))
		return;
	suspect->added = sign * fmax(0, fabs(suspect->change) - taken.weight);
	suspect->is_moved = suspect->added / suspect->change < LEAST_PART_ADDED;
}

/* A change in weight, and the variance that noise gives it. */
struct shift {
	double change, variance;
};

static void shift_add(struct shift *shift, const struct comparison *comparison,
                      struct weights weights)
{
	shift->change += weights.after - weights.before;
	if (comparison->judges_noise)
		shift->variance += noise_variance(comparison, weights.before, weights.after);
}

static struct weights weights_of(const struct comparison *comparison, const struct suspect *cause)
{
	return (struct weights){scaled_before(comparison, cause->difference),
	                        (double)cause->difference->amounts[AFTER].weight};
}

static bool cancel_out(struct shift a, struct shift b, double most_tolerance)
{
	return changes_cancel(a.change, b.change, 2 * sqrt(a.variance + b.variance),
	                      most_tolerance);
}

/* What changed at the places from which one new or vanished function is called. */
struct surroundings {
	struct shift callers; /* their own weight, if that went the other way beyond noise */
	u32 main_caller;      /* the frame that has most of that */
	VEC(struct suspect *) caller_causes, siblings;
};

static void surroundings_release(struct surroundings *around)
{
	vec_free(&around->caller_causes);
	vec_free(&around->siblings);
}

/* The causes of each frame: of its total, and of its self weight. */
struct frame_causes {
	struct suspect *of[2];
};

/* Whether the sums have most of the cause's change. */
static bool is_mostly_in_sums(const struct changed_tree *tree, const struct suspect *cause)
{
	struct weights part = tree->sums.weights[cause->frame];

	return (part.after - part.before) / cause->change > 0.5;
}

static void look_at_callers(struct changed_tree *tree, const struct frame_causes *causes,
                            const bool *is_spent, const struct suspect *cause,
                            struct surroundings *around)
{
	double most = 0;

	sums_clear(tree);
	each_id(node, tree->by_frame, cause->frame)
	{
		u32 parent = tree->nodes[*node].parent, caller = tree->table->leaves[parent];

		if (caller != NO_ID && caller != cause->frame && !is_spent[parent])
			sums_add_weights(tree, caller, tree->selves[parent]);
	}
	vec_each(caller, &tree->sums.frames) {
		struct weights own = tree->sums.weights[*caller];
		struct suspect *other = causes[*caller].of[true];
		double lost = (own.before - own.after) / cause->change;

		shift_add(&around->callers, tree->comparison, own);
		if (lost > most) {
			most = lost;
			around->main_caller = *caller;
		}
		if (other && lost > 0 && is_mostly_in_sums(tree, other))
			vec_push(&around->caller_causes, other);
	}
	if (around->callers.change * cause->change < 0 &&
	    fabs(around->callers.change) >= LEAST_EVIDENCE_OF_LOSS * sqrt(around->callers.variance))
		return;
	around->callers = (struct shift){0};
	around->caller_causes.count = 0;
}

static void look_at_siblings(struct changed_tree *tree, const struct frame_causes *causes,
                             const struct suspect *cause, struct surroundings *around)
{
	/* In shares, and in a thread's time, the others always make up for what came or went. */
	bool has_fixed_sum = tree->comparison->options.scaling == SCALE_SHARE ||
	                     view_has_waits(tree->table->common);

	sums_clear(tree);
	each_id(node, tree->by_frame, cause->frame) each_id(
		sibling, tree->children, tree->nodes[*node].parent) if (*sibling != *node)
		sums_add(tree, tree->nodes[*sibling].item, &tree->comparison->totals[*sibling]);
	vec_each(frame, &tree->sums.frames)
		for (int is_self = 0; is_self < 2; is_self++) {
			struct suspect *other = causes[*frame].of[is_self];

			if (!other || other->is_moved || !is_mostly_in_sums(tree, other))
				continue;
			if (!has_fixed_sum || is_new_or_gone(other->difference))
				vec_push(&around->siblings, other);
		}
}

static void mark_moved(struct suspect *cause, u32 counterpart)
{
	cause->is_moved = true;
	cause->counterpart = counterpart;
}

static void mark_callers(const struct surroundings *around, u32 counterpart)
{
	vec_each(caller, &around->caller_causes)
		mark_moved(*caller, counterpart);
}

/* A function was split off from its callers, or inlined into them. */
static bool match_callers(struct suspect *cause, struct shift own,
                          const struct surroundings *around)
{
	own.change = cause->added;
	if (!cancel_out(own, around->callers, MOST_TOLERANCE_OF_CALLERS))
		return false;
	mark_moved(cause, around->main_caller);
	mark_callers(around, cause->frame);
	return true;
}

/* A function was renamed, or split off beside another. */
static bool match_sibling(const struct comparison *comparison, struct suspect *cause,
                          struct shift own, const struct surroundings *around)
{
	vec_each(sibling, &around->siblings) {
		struct shift other = {0};

		shift_add(&other, comparison, weights_of(comparison, *sibling));
		if (!cancel_out(own, other, MOST_TOLERANCE_OF_SIBLINGS))
			continue;
		mark_moved(cause, (*sibling)->frame);
		mark_moved(*sibling, cause->frame);
		return true;
	}
	return false;
}

/* A function was split into several, or several were joined. */
static void match_group(const struct comparison *comparison, struct suspect *cause,
                        struct shift own, const struct surroundings *around)
{
	struct shift others = around->callers;
	u32 counterpart = around->main_caller;

	vec_each(sibling, &around->siblings) {
		if ((*sibling)->change * cause->change < 0) {
			shift_add(&others, comparison, weights_of(comparison, *sibling));
			counterpart = (*sibling)->frame;
		} else if (is_new_or_gone((*sibling)->difference)) {
			shift_add(&own, comparison, weights_of(comparison, *sibling));
		}
	}
	if (!cancel_out(own, others, MOST_TOLERANCE_OF_SIBLINGS))
		return;
	mark_moved(cause, counterpart);
	mark_callers(around, cause->frame);
	vec_each(sibling, &around->siblings) {
		if ((*sibling)->change * cause->change < 0)
			mark_moved(*sibling, cause->frame);
		else if (is_new_or_gone((*sibling)->difference))
			mark_moved(*sibling, counterpart);
	}
}

/* What a node's own weight lost or gained can make up for one change, and not for a second. */
static void spend_callers(const struct changed_tree *tree, const struct suspect *cause,
                          bool *is_spent)
{
	each_id(node, tree->by_frame, cause->frame)
	{
		is_spent[tree->nodes[*node].parent] = true;
	}
}

static void spend_siblings(const struct changed_tree *tree, const struct suspect *cause,
                           const struct surroundings *around, bool *is_spent)
{
	SCOPED(vec) id_vec stacks = {0};

	vec_each(sibling, &around->siblings)
		if ((*sibling)->counterpart == cause->frame)
			list_stacks(tree, (*sibling)->frame, (*sibling)->is_self, &stacks);
	vec_each(node, &stacks)
		is_spent[*node] = true;
}

void match_moved_cost(struct changed_tree *tree, suspect_vec *causes)
{
	const struct comparison *comparison = tree->comparison;
	SCOPED(memory)
	struct frame_causes *by_frame =
		NEW_ARRAY(struct frame_causes, tree->table->common->frames.count);
	SCOPED(memory) bool *is_spent = NEW_ARRAY(bool, tree->table->common->tree.nodes.count);

	vec_each(cause, causes)
		by_frame[cause->frame].of[cause->is_self] = cause;
	vec_each(cause, causes) {
		SCOPED(surroundings) struct surroundings around = {.main_caller = NO_ID};
		struct shift own = {0};

		if (cause->is_moved || !is_new_or_gone(&comparison->function_totals[cause->frame]))
			continue;
		shift_add(&own, comparison, weights_of(comparison, cause));
		look_at_callers(tree, by_frame, is_spent, cause, &around);
		look_at_siblings(tree, by_frame, cause, &around);
		if (match_callers(cause, own, &around)) {
			spend_callers(tree, cause, is_spent);
		} else if (!match_sibling(comparison, cause, own, &around)) {
			match_group(comparison, cause, own, &around);
			if (cause->is_moved && around.callers.change != 0)
				spend_callers(tree, cause, is_spent);
		}
		spend_siblings(tree, cause, &around, is_spent);
	}
}
