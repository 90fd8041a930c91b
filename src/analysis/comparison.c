#include "analysis/comparison.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/ranking.h"
#include "analysis/statistics.h"

/* For each of two families, functions and frames: so under 5% of equal pairs report anything. */
#define FALSE_ALARM_RATE 0.02

/* Differences of neighbours are worth two thirds of a degree each. */
#define DEGREES_OF_FREEDOM (SIDES * (VIEW_SLICES - 1) * 2.0 / 3)
/* With fewer on both sides together nothing can be significant, so it does not count as a test. */
#define FEWEST_SAMPLES_TESTED 6
#define FEWEST_STEADY_FUNCTIONS 3
#define FEWEST_STEADY_SAMPLES 10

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

	return share_of(amounts[AFTER].weight, amounts[BEFORE].weight) - 1;
}

/* The three tables in one, so that they can be filled alike: functions, totals, selves. */
static size_t difference_count(const struct view *common)
{
	return common->frames.count + 2 * common->tree.nodes.count;
}

/* Spreads amounts by node over a table of that layout. */
static void spread(const struct view *common, const u32 *leaves, const struct amount *own,
                   struct amount *table)
{
	size_t nodes = common->tree.nodes.count;
	struct amount *totals = table + common->frames.count;

	memset(table, 0, (common->frames.count + nodes) * sizeof(*table));
	memcpy(totals + nodes, own, nodes * sizeof(*own));
	for (size_t node = nodes; node--;) {
		amount_add(&totals[node], own[node]);
		if (node != ROOT)
			amount_add(&totals[common->tree.nodes.items[node].parent], totals[node]);
		if (leaves[node] != NO_ID)
			amount_add(&table[leaves[node]], own[node]);
	}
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
static void measure_unevenness(struct comparison *comparison, int which, const u32 *leaves,
                               struct amount *table)
{
	const struct view *common = &comparison->alignment.common;
	const struct side *side = &comparison->alignment.sides[which];
	SCOPED(memory) struct amount *own = NEW_ARRAY(struct amount, common->tree.nodes.count);
	SCOPED(memory) double *previous = NEW_ARRAY(double, difference_count(common));
	double total = (double)side->total.weight;

	for (u32 slice = 1; slice <= VIEW_SLICES; slice++) {
		double in_slice = 0;

		memset(own, 0, common->tree.nodes.count * sizeof(*own));
		vec_each(part, &side->view->slices) {
			if (part->slice + 1 != slice)
				continue;
			own[side->nodes[part->node]].weight += part->weight;
			in_slice += (double)part->weight;
		}
		spread(common, leaves, own, table);
		double part = compares_shares(comparison) ? in_slice / total : 1.0 / VIEW_SLICES;

		for (size_t i = 0; i < difference_count(common); i++) {
			struct difference *difference = &comparison->functions[i];
			double residual = (double)table[i].weight -
			                  part * (double)difference->amounts[which].weight;

			if (slice > 1)
				difference->unevenness[which] += pow(residual - previous[i], 2) /
				                                 2 * VIEW_SLICES /
				                                 (VIEW_SLICES - 1);
			previous[i] = residual;
		}
	}
	for (size_t i = 0; i < difference_count(common); i++) {
		struct amount amount = comparison->functions[i].amounts[which];
		double weight = (double)amount.weight,
		       rest = compares_shares(comparison) ? 1 - weight / total : 1;
		double binomial =
			amount.samples ? weight * weight / (double)amount.samples * rest : 0;

		comparison->functions[i].unevenness[which] =
			binomial > 0 ? comparison->functions[i].unevenness[which] / binomial : 0;
	}
}

static void measure(struct comparison *comparison)
{
	const struct view *common = &comparison->alignment.common;
	SCOPED(memory) u32 *leaves = leaf_functions(common);
	SCOPED(memory) struct amount *table = NEW_ARRAY(struct amount, difference_count(common));

	comparison->functions = NEW_ARRAY(struct difference, difference_count(common));
	comparison->totals = comparison->functions + common->frames.count;
	comparison->selves = comparison->totals + common->tree.nodes.count;
	for (int which = 0; which < SIDES; which++) {
		const struct side *side = &comparison->alignment.sides[which];

		spread(common, leaves, side->own, table);
		for (size_t i = 0; i < difference_count(common); i++)
			comparison->functions[i].amounts[which] = table[i];
		if (side->view->counts_samples && side->view->slices.count)
			measure_unevenness(comparison, which, leaves, table);
	}
}

static double dispersion(const struct difference *difference)
{
	return MAX(1, MAX(difference->unevenness[BEFORE], difference->unevenness[AFTER]));
}

/* Most functions do not change, so the median of their ratios is the scale that lines them up. */
static bool find_steady_scale(struct comparison *comparison)
{
	const struct side *sides = comparison->alignment.sides;
	double samples[SIDES] = {(double)sides[BEFORE].total.samples,
	                         (double)sides[AFTER].total.samples};
	double smaller_part =
		MIN(samples[BEFORE], samples[AFTER]) / (samples[BEFORE] + samples[AFTER]);
	SCOPED(vec) VEC(double) ratios = {0};
	double precision = 0;

	for (size_t i = 0; i < comparison->alignment.common.frames.count; i++) {
		const struct amount *amounts = comparison->functions[i].amounts;
		double before = (double)amounts[BEFORE].samples,
		       after = (double)amounts[AFTER].samples;

		if (!amounts[BEFORE].weight || !amounts[AFTER].weight ||
		    (before + after) * smaller_part < FEWEST_STEADY_SAMPLES)
			continue;
		vec_push(&ratios,
		         log((double)amounts[AFTER].weight / (double)amounts[BEFORE].weight));
		precision +=
			1 / sqrt(dispersion(&comparison->functions[i]) * (1 / before + 1 / after));
	}
	if (ratios.count < FEWEST_STEADY_FUNCTIONS)
		return false;
	comparison->scale = exp(median(ratios.items, ratios.count));
	comparison->scale_variance = M_PI_2 * (double)ratios.count / (precision * precision);
	return true;
}

static bool find_scale(struct comparison *comparison, struct error *error)
{
	const struct side *sides = comparison->alignment.sides;
	enum scaling *scaling = &comparison->options.scaling;

	if (*scaling == SCALE_STEADY && !find_steady_scale(comparison))
		*scaling = SCALE_SHARE;
	if (*scaling == SCALE_SHARE)
		comparison->scale =
			(double)sides[AFTER].total.weight / (double)sides[BEFORE].total.weight;
	if (*scaling == SCALE_NONE || *scaling == SCALE_RATIO)
		comparison->scale = *scaling == SCALE_NONE ? 1 : comparison->options.ratio;
	if (*scaling != SCALE_TIME)
		return true;
	comparison->scale = view_seconds(sides[AFTER].view) / view_seconds(sides[BEFORE].view);
	return isnormal(comparison->scale) ||
	       FAIL_WITH(error, ADVICE_ABOUT_SCALE,
	                 "scaling by time needs both durations, and an input has none");
}

/* The share of something's samples that would fall after, if it had not changed. */
static double expected_part_after(const struct comparison *comparison)
{
	const struct side *sides = comparison->alignment.sides;
	double odds = comparison->scale *
	              share_of(sides[AFTER].total.samples, sides[AFTER].total.weight) /
	              share_of(sides[BEFORE].total.samples, sides[BEFORE].total.weight);

	return odds / (1 + odds);
}

static double test(const struct comparison *comparison, const struct difference *difference)
{
	const struct side *sides = comparison->alignment.sides;
	double part = expected_part_after(comparison), counts[SIDES], all[SIDES];

	/* Weights decide the balance, and sample counts how much it can be trusted. */
	for (int i = 0; i < SIDES; i++) {
		all[i] = (double)sides[i].total.samples;
		counts[i] = all[i] * share_of(difference->amounts[i].weight, sides[i].total.weight);
	}
	double count = counts[BEFORE] + counts[AFTER], rest = all[BEFORE] + all[AFTER] - count;
	double samples =
		(double)(difference->amounts[BEFORE].samples + difference->amounts[AFTER].samples);
	double statistic = deviance(counts[BEFORE], count * (1 - part)) +
	                   deviance(counts[AFTER], count * part);

	if (comparison->options.scaling == SCALE_SHARE)
		statistic += deviance(all[BEFORE] - counts[BEFORE], rest * (1 - part)) +
		             deviance(all[AFTER] - counts[AFTER], rest * part);
	statistic /= dispersion(difference) * MAX(1, count / samples) +
	             comparison->scale_variance * count * part * (1 - part);
	return p_value(statistic, dispersion(difference) > 1 ? DEGREES_OF_FREEDOM : 0);
}

static double smallest_reported(const struct comparison *comparison)
{
	const struct difference *all = &comparison->totals[ROOT];

	return comparison->options.min_change / 100 *
	       MAX(scaled_before(comparison, all), (double)all->amounts[AFTER].weight);
}

static bool same_amounts(const struct difference *a, const struct difference *b)
{
	return memcmp(a->amounts, b->amounts, sizeof(a->amounts)) == 0;
}

/* A leaf's self weight is the same test as its total, `twin_distance` before it. Returns the number
 * of tests. */
static size_t judge(const struct comparison *comparison, struct difference *differences,
                    size_t count, size_t twin_distance)
{
	SCOPED(vec) VEC(double) p_values = {0};
	bool judges_noise = comparison->alignment.counts_samples;

	for (size_t i = 0; i < count; i++) {
		struct difference *difference = &differences[i];
		bool testable =
			difference->amounts[BEFORE].samples + difference->amounts[AFTER].samples >=
			FEWEST_SAMPLES_TESTED;

		difference->p_value = testable && judges_noise ? test(comparison, difference) : 1;
		if (testable &&
		    !(i >= twin_distance && same_amounts(difference, difference - twin_distance)))
			vec_push(&p_values, difference->p_value);
	}
	double threshold = holm_threshold(p_values.items, p_values.count, FALSE_ALARM_RATE);

	for (size_t i = 0; i < count; i++) {
		double change = fabs(absolute_change(comparison, &differences[i]));

		if (change > 0 && change >= smallest_reported(comparison) &&
		    (!judges_noise || differences[i].p_value <= threshold))
			differences[i].verdict = VERDICT_CHANGED;
		else if (differences[i].p_value <= threshold)
			differences[i].verdict = VERDICT_SMALL;
	}
	return p_values.count;
}

static int compare_changes(const void *left, const void *right, void *context)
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

static void find_sensitivity(struct comparison *comparison, size_t tests)
{
	double z = z_for(FALSE_ALARM_RATE / (double)MAX(tests, 1)),
	       part = expected_part_after(comparison);
	struct amount after = comparison->alignment.sides[AFTER].total;
	double samples_if_new = MAX(z * z / (-2 * log(part)), FEWEST_SAMPLES_TESTED);

	comparison->detectable_if_new =
		MAX(samples_if_new / (double)after.samples, comparison->options.min_change / 100);
	if (comparison->widest_function == NO_ID)
		return;
	const struct difference *widest = &comparison->functions[comparison->widest_function];
	double variance = dispersion(widest) / ((double)widest->amounts[BEFORE].samples * part) +
	                  comparison->scale_variance;

	comparison->detectable_in_widest =
		MAX(expm1(z * sqrt(variance)),
	            smallest_reported(comparison) / scaled_before(comparison, widest));
}

/* As perf record has it. */
static const char *rate_flag(const struct source_event *event)
{
	return event->by_frequency ? "-F" : "-c";
}

static bool check_likeness(struct comparison *comparison, const struct view *before,
                           const struct view *after, struct error *error)
{
	const struct source_event *old = before->sources.items->event,
				  *new = after->sources.items->event;

	if (before->event && after->event && !event_names_match(before->event, after->event))
		return FAIL_WITH(error, ADVICE_CHOOSE_EVENT,
		                 "%s and %s cannot be compared: one recorded %s and the other %s",
		                 before->sources.items->source->name,
		                 after->sources.items->source->name, before->event, after->event);
	if (before->unit != after->unit && before->unit != UNIT_UNKNOWN &&
	    after->unit != UNIT_UNKNOWN)
		return FAIL(error,
		            "%s and %s cannot be compared: one counts %s and the other %s; weigh "
		            "both by samples",
		            before->sources.items->source->name, after->sources.items->source->name,
		            unit_name(before->unit), unit_name(after->unit));
	if (old && new && before->event && after->event && !(old->levels & new->levels))
		return FAIL(error,
		            "%s and %s cannot be compared: %s and %s count at different privilege "
		            "levels",
		            before->sources.items->source->name, after->sources.items->source->name,
		            before->event, after->event);
	if (old && new && before->event && after->event && old->levels != new->levels)
		notes_add(&comparison->warnings,
		          "%s and %s do not count at the same privilege levels", before->event,
		          after->event);
	if (!old || !new || !old->period || !new->period)
		return true;
	if (old->call_graph != new->call_graph)
		notes_add(&comparison->warnings,
		          "the stacks were recorded in different ways (%s and %s), so callers may "
		          "differ where nothing changed",
		          call_graph_name(old->call_graph), call_graph_name(new->call_graph));
	if (old->period != new->period || old->by_frequency != new->by_frequency)
		notes_add(&comparison->warnings,
		          "the sampling rates differ (%s %" PRIu64 " and %s %" PRIu64
		          "), and sampling itself costs time",
		          rate_flag(old), old->period, rate_flag(new), new->period);
	return true;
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
	if (!comparison->alignment.counts_samples)
		notes_add(&comparison->warnings,
		          "noise cannot be judged: the text holds periods, not sample counts, so "
		          "changes are ranked and coloured by size alone; compare the captures, or "
		          "fold them weighted by samples");
	measure(comparison);
	if (!find_scale(comparison, error))
		return false;
	size_t tests = judge(comparison, comparison->functions, common->frames.count, SIZE_MAX);

	judge(comparison, comparison->totals, 2 * common->tree.nodes.count,
	      common->tree.nodes.count);
	list_changes(comparison);
	list_changed_paths(comparison);
	find_sensitivity(comparison, tests);
	return true;
}

void comparison_release(struct comparison *comparison)
{
	alignment_release(&comparison->alignment);
	free(comparison->functions);
	vec_free(&comparison->regressions);
	vec_free(&comparison->improvements);
	vec_free(&comparison->changed_paths);
	notes_release(&comparison->warnings);
}
