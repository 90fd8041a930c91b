#include "analysis/causes.h"

#include <math.h>

#include "analysis/moved_cost.h"
#include "analysis/significance.h"

/* A callee, or the function's own code, that has this part of a change has all of it. */
#define NEARLY_ALL 0.9
/* A function stands for its callees if its score is this part of the sum of theirs. */
#define LEAST_LIKENESS 0.8
/* What other causes leave of a change must be this part of it, and so many standard deviations. */
#define LEAST_PART_LEFT 0.5
#define LEAST_DEVIATIONS_LEFT 3

const char *cause_kind_name(enum cause_kind kind)
{
	static const char *const names[] = {"worse", "better", "moved"};

	return names[kind];
}

/* Like chi-square: the scores of parts add up to that of the whole only if they changed alike. */
static double score_of(double before, double after)
{
	return before + after > 0 ? (after - before) * (after - before) / (before + after) : 0;
}

static struct suspect suspect_of(const struct comparison *comparison, u32 frame, bool is_self)
{
	const struct difference *difference =
		is_self ? &comparison->functions[frame] : &comparison->function_totals[frame];
	double change = absolute_change(comparison, difference);
	double score = score_of(scaled_before(comparison, difference),
	                        (double)difference->amounts[AFTER].weight);

	return (struct suspect){frame,  is_self, difference,          change,
	                        change, score,   .counterpart = NO_ID};
}

/* Splits the function's total into the sums: by callee, and its own weight under its own frame. */
static void sum_by_callee(struct changed_tree *tree, u32 frame)
{
	SCOPED(vec) id_vec own = {0};

	sums_clear(tree);
	each_id(node, tree->by_frame, frame) if (tree->table->is_outermost[*node])
		vec_push(&own, *node);
	for (size_t i = 0; i < own.count; i++) {
		u32 node = own.items[i];

		sums_add_weights(tree, frame, tree->selves[node]);
		each_id(child, tree->children, node)
		{
			u32 callee = tree->nodes[*child].item;

			if (callee == frame ||
			    !frame_is_code(&tree->table->common->frames.items[callee]))
				vec_push(&own, *child);
			else
				sums_add_weights(tree, callee, tree->totals[*child]);
		}
	}
}

/* Whether a callee or the function's own code, which has that part of its change, says the same. */
static bool is_better_named_by(const struct comparison *comparison, const struct suspect *whole,
                               u32 frame, struct weights part)
{
	struct suspect inner = suspect_of(comparison, frame, frame == whole->frame);

	/* Of a new call tree, it is the top that was added. */
	if (is_new_or_gone(whole->difference))
		return false;
	return inner.difference->verdict == VERDICT_CHANGED &&
	       (part.after - part.before) / whole->change >= NEARLY_ALL &&
	       inner.score >= LEAST_LIKENESS * whole->score;
}

static void suspect_total(struct changed_tree *tree, u32 frame, suspect_vec *suspects)
{
	const struct comparison *comparison = tree->comparison;
	struct suspect whole = suspect_of(comparison, frame, false);
	double scores = 0, explained = 0;
	bool has_better_name = false;

	sum_by_callee(tree, frame);
	vec_each(callee, &tree->sums.frames) {
		struct weights part = tree->sums.weights[*callee];

		has_better_name |= is_better_named_by(comparison, &whole, *callee, part);
		scores += score_of(part.before, part.after);
		explained += part.after - part.before;
		/* Noise alone gives each part a score. */
		if (comparison->judges_noise && part.before + part.after > 0)
			scores -= noise_variance(comparison, part.before, part.after) /
			          (part.before + part.after);
	}
	/* The kernel's frames below the place of a wait have its weight, but are not its cause. */
	if (explained / whole.change < LEAST_PART_LEFT)
		return;
	whole.is_last_resort = has_better_name || whole.score < LEAST_LIKENESS * scores;
	vec_push(suspects, whole);
}

static u32 first_depth(const struct changed_tree *tree, u32 frame)
{
	u32 depth = 0;

	for (u32 node = tree->by_frame.ids[tree->by_frame.starts[frame]]; node != ROOT;
	     node = tree->nodes[node].parent)
		depth++;
	return depth;
}

static int compare_suspects(const void *left, const void *right, void *context)
{
	const struct changed_tree *tree = context;
	const struct suspect *a = left, *b = right;

	if (a->is_last_resort != b->is_last_resort)
		return COMPARE(a->is_last_resort, b->is_last_resort);
	if (a->score != b->score)
		return COMPARE(b->score, a->score);
	if (a->frame == b->frame)
		return COMPARE(b->is_self, a->is_self);
	int order = COMPARE(first_depth(tree, a->frame), first_depth(tree, b->frame));

	/* The same stacks: name the top of what is new, and the bottom of anything else. */
	if (!is_new_or_gone(a->difference))
		order = -order;
	return order ? order : compare_frames(tree->table->common, a->frame, b->frame);
}

static bool is_new_or_gone_total(const struct suspect *suspect)
{
	return !suspect->is_self && is_new_or_gone(suspect->difference);
}

/*
 * Code that never waited is absent from the waits, so the top of a new tree of them may be as old
 * as main. The program's innermost function that has nearly all of them says more.
 */
static void prefer_inner_waits(const struct changed_tree *tree, suspect_vec *suspects)
{
	const struct frame *frames = tree->table->common->frames.items;

	vec_each(outer, suspects) {
		if (outer->is_self)
			continue;
		vec_each(inner, suspects) {
			double part = inner->change / outer->change;

			if (is_new_or_gone_total(inner) && part >= NEARLY_ALL && part <= 1 &&
			    !frame_is_library(&frames[inner->frame]) &&
			    first_depth(tree, inner->frame) > first_depth(tree, outer->frame))
				outer->is_last_resort = true;
		}
	}
}

/* The likeliest causes first. */
static suspect_vec list_suspects(struct changed_tree *tree)
{
	const struct comparison *comparison = tree->comparison;
	const struct view *common = tree->table->common;
	suspect_vec suspects = {0};

	vec_reserve(&suspects, 1);
	for (u32 frame = 0; frame < common->frames.count; frame++) {
		if (comparison->functions[frame].verdict == VERDICT_CHANGED)
			vec_push(&suspects, suspect_of(comparison, frame, true));
		if (comparison->function_totals[frame].verdict == VERDICT_CHANGED &&
		    frame_is_code(&common->frames.items[frame]))
			suspect_total(tree, frame, &suspects);
	}
	if (view_is_measured(comparison->alignment.sides[AFTER].view))
		prefer_inner_waits(tree, &suspects);
	qsort_r(suspects.items, suspects.count, sizeof(*suspects.items), compare_suspects, tree);
	return suspects;
}

/* Whether enough of the change lies in those of its stacks that no earlier cause has taken. */
static bool is_unexplained(const struct comparison *comparison, const struct suspect *suspect,
                           const id_vec *stacks, const bool *is_taken)
{
	double before = 0, after = 0;
	bool is_untouched = true;

	vec_each(node, stacks) {
		is_untouched &= !is_taken[*node];
		if (is_taken[*node])
			continue;
		before += scaled_before(comparison, &comparison->selves[*node]);
		after += (double)comparison->selves[*node].amounts[AFTER].weight;
	}
	double left = after - before, part = left / suspect->change;

	if (is_untouched || part >= NEARLY_ALL)
		return true;
	return part >= LEAST_PART_LEFT && fabs(left) >= smallest_reported(comparison) &&
	       (!comparison->judges_noise ||
	        fabs(left) >=
	                LEAST_DEVIATIONS_LEFT * sqrt(noise_variance(comparison, before, after)));
}

/* Cost that changed callers takes its stacks only from other such, since it may have grown too. */
static suspect_vec choose_causes(struct changed_tree *tree)
{
	size_t nodes = tree->table->common->tree.nodes.count;
	SCOPED(vec) suspect_vec suspects = list_suspects(tree);
	SCOPED(memory) bool *is_taken = NEW_ARRAY(bool, nodes), *has_moved = NEW_ARRAY(bool, nodes);
	SCOPED(vec) id_vec stacks = {0};
	suspect_vec causes = {0};

	vec_each(suspect, &suspects) {
		stacks.count = 0;
		list_stacks(tree, suspect->frame, suspect->is_self, &stacks);
		if (!is_unexplained(tree->comparison, suspect, &stacks, is_taken))
			continue;
		if (!suspect->is_self)
			check_callees(tree, suspect);
		if (suspect->is_moved &&
		    !is_unexplained(tree->comparison, suspect, &stacks, has_moved))
			continue;
		bool *marks = suspect->is_moved ? has_moved : is_taken;

		vec_each(node, &stacks)
			marks[*node] = true;
		vec_push(&causes, *suspect);
	}
	return causes;
}

static u32 most_changed_node(const struct changed_tree *tree, const struct suspect *cause)
{
	const struct weights *by_node = cause->is_self ? tree->selves : tree->totals;
	u32 best = ROOT;
	double most = -INFINITY;

	each_id(node, tree->by_frame, cause->frame)
	{
		double part = (by_node[*node].after - by_node[*node].before) / cause->change;

		if (part > most) {
			most = part;
			best = *node;
		}
	}
	return best;
}

static const char *copy_name(struct causes *causes, const struct view *common, u32 frame)
{
	return frame == NO_ID ? NULL
	                      : intern_string(&causes->names, bytes_of(frame_name(common, frame)));
}

static enum cause_kind kind_of_cause(const struct suspect *cause)
{
	if (cause->is_moved)
		return CAUSE_MOVED;
	return cause->change > 0 ? CAUSE_WORSE : CAUSE_BETTER;
}

static void add_cause(struct causes *causes, const struct changed_tree *tree,
                      const struct suspect *found)
{
	const struct view *common = tree->table->common;
	struct cause cause = {.kind = kind_of_cause(found),
	                      .name = copy_name(causes, common, found->frame),
	                      .counterpart = copy_name(causes, common, found->counterpart),
	                      .is_self = found->is_self,
	                      .difference = *found->difference};
	SCOPED(vec) id_vec frames = {0};

	/* A renamed function has moved both its callees and its own weight. */
	vec_each(known, &causes->list) {
		if (known->name != cause.name || known->kind != CAUSE_MOVED || !found->is_moved)
			continue;
		if (!known->counterpart)
			known->counterpart = cause.counterpart;
		return;
	}
	view_path(common, most_changed_node(tree, found), &frames);
	for (size_t depth = frames.count; depth--;)
		vec_push(&cause.path, copy_name(causes, common, frames.items[depth]));
	vec_push(&causes->list, cause);
}

static int compare_causes(const void *left, const void *right, void *context)
{
	const struct suspect *a = left, *b = right;

	if (kind_of_cause(a) != kind_of_cause(b))
		return COMPARE(kind_of_cause(a), kind_of_cause(b));
	if (fabs(a->change) != fabs(b->change))
		return COMPARE(fabs(b->change), fabs(a->change));
	return compare_suspects(left, right, context);
}

void find_causes(struct causes *causes, const struct comparison *comparison,
                 const struct row_table *table)
{
	SCOPED(changed_tree) struct changed_tree tree = changed_tree_start(comparison, table);
	SCOPED(vec) suspect_vec found = choose_causes(&tree);

	if (!found.count)
		return;
	match_moved_cost(&tree, &found);
	qsort_r(found.items, found.count, sizeof(*found.items), compare_causes, &tree);
	vec_each(cause, &found)
		add_cause(causes, &tree, cause);
}

void causes_release(struct causes *causes)
{
	vec_each(cause, &causes->list)
		vec_free(&cause->path);
	vec_free(&causes->list);
	interner_release(&causes->names);
}
