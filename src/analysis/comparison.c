#include "analysis/comparison.h"

#include <math.h>

#include "analysis/comparison_checks.h"
#include "analysis/run_variance.h"
#include "analysis/scale.h"
#include "analysis/significance.h"

/* Of a run whose weights are not counts. Only its prior variance rests on this. */
#define ASSUMED_SAMPLES 10000
/* If no sample was seen, 95% of the time fewer than these were to be expected. */
#define SAMPLES_UNSEEN 3

const char *scaling_name(enum scaling scaling)
{
	static const char *const names[] = {"steady", "share", "time", "none", "ratio"};

	return names[scaling];
}

double relative_change(const struct comparison *comparison, const struct difference *difference)
{
	double before = scaled_before(comparison, difference);

	if (before > 0)
		return absolute_change(comparison, difference) / before;
	return difference->amounts[AFTER].weight ? INFINITY : 0;
}

double change_in_total(const struct comparison *comparison)
{
	const struct amount *amounts = comparison->totals[ROOT].amounts;
	double runs = (double)comparison->runs[AFTER] / (double)comparison->runs[BEFORE];

	return share_of(amounts[AFTER].weight, amounts[BEFORE].weight) / runs - 1;
}

double smallest_reported(const struct comparison *comparison)
{
	const struct difference *all = &comparison->totals[ROOT];

	return comparison->options.min_change / 100 *
	       MAX(scaled_before(comparison, all), (double)all->amounts[AFTER].weight);
}

bool total_has_changed(const struct comparison *comparison)
{
	const struct difference *all = &comparison->totals[ROOT];
	double change = fabs(absolute_change(comparison, all));

	return comparison->options.scaling == SCALE_RATIO && change > 0 &&
	       change >= smallest_reported(comparison) &&
	       (!comparison->judges_noise || all->p_value <= FALSE_ALARM_RATE_PER_REQUEST);
}

double weight_per_request(const struct comparison *comparison, int side)
{
	return (double)comparison->alignment.sides[side].total.weight /
	       pow(10, comparison->alignment.common.decimals) /
	       (comparison->options.work[side] * (double)comparison->runs[side]);
}

double change_of_total(const struct comparison *comparison, const struct difference *difference)
{
	return absolute_change(comparison, difference) /
	       scaled_before(comparison, &comparison->totals[ROOT]);
}

struct interval relative_interval(const struct comparison *comparison,
                                  const struct difference *difference)
{
	double before = scaled_before(comparison, difference);
	double after = (double)difference->amounts[AFTER].weight;
	double factor = exp((double)difference->margin);
	double unseen = SAMPLES_UNSEEN * comparison->sample_weight;

	if (before == 0)
		return (struct interval){after / factor / unseen - 1, INFINITY};
	if (after == 0)
		return (struct interval){-1, unseen * factor / before - 1};
	return (struct interval){after / before / factor - 1, after / before * factor - 1};
}

struct interval interval_of_total(const struct comparison *comparison,
                                  const struct difference *difference)
{
	double total = scaled_before(comparison, &comparison->totals[ROOT]);
	double before = scaled_before(comparison, difference) / total;
	double after = (double)difference->amounts[AFTER].weight / total;
	double factor = exp((double)difference->margin);

	if (after == 0)
		return (struct interval){-before * factor, -before / factor};
	/* The smaller side has most of the relative error, so the larger is taken as it is. */
	if (before > 0 && before < after)
		return (struct interval){after - before * factor, after - before / factor};
	return (struct interval){after / factor - before, after * factor - before};
}

static bool compares_shares(const struct comparison *comparison)
{
	return comparison->options.scaling <= SCALE_SHARE;
}

/*
 * Samples come in runs, so counts vary more than independent draws would. Each slice is compared
 * with its neighbour rather than with the mean: a program's phases recur in every run, and are no
 * noise.
 */
static void measure_unevenness(struct comparison *comparison, int which, struct row_table *table)
{
	const struct side *side = &comparison->alignment.sides[which];
	SCOPED(memory) double *previous = NEW_ARRAY(double, table->count);
	double total = (double)side->total.weight;

	for (u32 slice = 1; slice <= VIEW_SLICES; slice++) {
		double in_slice = 0;

		vec_each(part, &side->view->slices) {
			if (part->slice + 1 != slice)
				continue;
			table->own[side->nodes[part->node]].weight += part->weight;
			in_slice += (double)part->weight;
		}
		row_table_fill(table);
		double part = compares_shares(comparison) ? in_slice / total : 1.0 / VIEW_SLICES;

		for (size_t i = 0; i < table->count; i++) {
			struct difference *difference = &comparison->functions[i];
			double residual = (double)table->rows[i].weight -
			                  part * (double)difference->amounts[which].weight;

			if (slice > 1)
				difference->unevenness[which] += pow(residual - previous[i], 2) /
				                                 2 * VIEW_SLICES /
				                                 (VIEW_SLICES - 1);
			previous[i] = residual;
		}
	}
	for (size_t i = 0; i < table->count; i++) {
		struct amount amount = comparison->functions[i].amounts[which];
		double weight = (double)amount.weight,
		       rest = compares_shares(comparison) ? 1 - weight / total : 1;
		double binomial =
			amount.samples ? weight * weight / (double)amount.samples * rest : 0;

		comparison->functions[i].unevenness[which] =
			binomial > 0 ? comparison->functions[i].unevenness[which] / binomial : 0;
	}
}

static void measure(struct comparison *comparison, struct row_table *table)
{
	size_t nodes = table->common->tree.nodes.count;

	comparison->functions = NEW_ARRAY(struct difference, table->count);
	comparison->totals = comparison->functions + table->common->frames.count;
	comparison->selves = comparison->totals + nodes;
	comparison->function_totals = comparison->selves + nodes;
	for (int which = 0; which < SIDES; which++) {
		const struct side *side = &comparison->alignment.sides[which];
		const struct view *view = side->view;

		memcpy(table->own, side->own, nodes * sizeof(*side->own));
		row_table_fill(table);
		for (size_t i = 0; i < table->count; i++)
			comparison->functions[i].amounts[which] = table->rows[i];
		if (view->counts_samples && view->slices.count && !view->slices_are_runs)
			measure_unevenness(comparison, which, table);
	}
}

int compare_changes(const void *left, const void *right, void *context)
{
	const struct comparison *comparison = context;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	int order = COMPARE(fabs(absolute_change(comparison, &comparison->functions[b])),
	                    fabs(absolute_change(comparison, &comparison->functions[a])));

	return order ? order : compare_frames(&comparison->alignment.common, a, b);
}

static void list_changes(struct comparison *comparison)
{
	const struct view *common = &comparison->alignment.common;
	id_vec *lists[] = {&comparison->improvements, &comparison->regressions};
	u64 widest = 0;

	comparison->widest_function = NO_ID;
	for (u32 i = 0; i < common->frames.count; i++) {
		const struct difference *function = &comparison->functions[i];
		u64 weight = function->amounts[BEFORE].weight;
		id_vec *list = lists[absolute_change(comparison, function) > 0];

		comparison->small_changes += function->verdict == VERDICT_SMALL;
		if (function->verdict == VERDICT_CHANGED)
			vec_push(list, i);
		if (weight > widest ||
		    (weight && weight == widest &&
		     compare_frames(common, i, comparison->widest_function) < 0)) {
			widest = weight;
			comparison->widest_function = i;
		}
	}
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		if (lists[i]->count)
			qsort_r(lists[i]->items, lists[i]->count, sizeof(u32), compare_changes,
			        comparison);
}

static void list_changed_paths(struct comparison *comparison)
{
	const struct view *common = &comparison->alignment.common;
	SCOPED(children) struct children children = children_by_name(common, &common->tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);

	for (u32 node; traversal_next(&traversal, &node);) {
		if (traversal.leaving || comparison->totals[node].verdict != VERDICT_CHANGED)
			continue;
		vec_push(&comparison->changed_paths, node);
		traversal_skip(&traversal);
	}
}

static void count_runs_and_samples(struct comparison *comparison)
{
	const struct alignment *alignment = &comparison->alignment;
	struct amount after = alignment->sides[AFTER].total;

	for (int i = 0; i < SIDES; i++) {
		const struct view *view = alignment->sides[i].view;

		comparison->runs[i] = count_runs(view);
		if (view->slices_are_runs && comparison->runs[i] < view->sources.count)
			notes_add(&comparison->warnings,
			          "%zu of the %zu runs %s have no weight, and do not count",
			          view->sources.count - comparison->runs[i], view->sources.count,
			          i == BEFORE ? "before" : "after");
	}
	if (!alignment->counts_samples)
		after.samples = ASSUMED_SAMPLES * comparison->runs[AFTER];
	comparison->sample_weight = share_of(after.weight, MAX(after.samples, 1));
	comparison->judges_noise = alignment->counts_samples || has_repeated_runs(comparison);
}

bool compare(struct comparison *comparison, const struct view *before, const struct view *after,
             struct comparison_options options, struct error *error)
{
	*comparison = (struct comparison){.options = options};
	alignment_build(&comparison->alignment, before, after);
	const struct view *common = &comparison->alignment.common;

	for (int i = 0; i < SIDES; i++)
		if (!comparison->alignment.sides[i].total.weight)
			return FAIL(
				error, "%s: has no weight to compare",
				comparison->alignment.sides[i].view->sources.items->source->name);
	if (!check_likeness(comparison, before, after, error))
		return false;
	count_runs_and_samples(comparison);
	if (!comparison->judges_noise)
		notes_add(&comparison->warnings,
		          "noise cannot be judged: the text holds periods, not sample counts, so "
		          "changes are ranked and coloured by size alone; compare the captures, or "
		          "fold them weighted by samples");
	SCOPED(row_table) struct row_table table = row_table_start(common);

	measure(comparison, &table);
	if (!find_scale(comparison, &table, error))
		return false;
	if (has_repeated_runs(comparison))
		measure_runs(comparison, &table);
	else if (comparison->judges_noise && !options.is_one_recording)
		infer_run_variance(comparison);
	size_t tests = judge_differences(comparison);

	if (!common->is_reversed)
		find_causes(&comparison->causes, comparison, &table);
	list_changes(comparison);
	list_changed_paths(comparison);
	warn_of_erratic_growth(comparison);
	warn_of_rare_waits(comparison);
	find_sensitivity(comparison, tests);
	return true;
}

void comparison_release(struct comparison *comparison)
{
	alignment_release(&comparison->alignment);
	free(comparison->functions);
	causes_release(&comparison->causes);
	vec_free(&comparison->regressions);
	vec_free(&comparison->improvements);
	vec_free(&comparison->changed_paths);
	notes_release(&comparison->warnings);
}
