#include "analysis/scale.h"

#include <math.h>

#include "analysis/run_variance.h"
#include "analysis/significance.h"
#include "analysis/statistics.h"

/* A smaller function may be missing from one side by chance. */
#define LEAST_SHARE_LEFT_OUT 0.01

/* Whether it has a good part of one side, and next to none of the other. */
static bool has_come_or_gone(const struct comparison *comparison, const struct difference *total)
{
	double shares[SIDES];

	for (int i = 0; i < SIDES; i++)
		shares[i] = share_of(total->amounts[i].weight,
		                     comparison->alignment.sides[i].total.weight);
	double larger = MAX(shares[BEFORE], shares[AFTER]);

	return larger >= LEAST_SHARE_LEFT_OUT &&
	       larger > ABSENT_RATIO * MIN(shares[BEFORE], shares[AFTER]);
}

/*
 * The functions without their calls from new and vanished ones: a new call tree makes so many
 * shared functions grow that it would move the median. To be freed.
 */
static struct difference *functions_in_lasting_stacks(const struct comparison *comparison,
                                                      const struct row_table *table)
{
	const struct view *common = table->common;
	struct difference *functions = NEW_ARRAY(struct difference, common->frames.count);
	SCOPED(memory) bool *is_left_out = NEW_ARRAY(bool, common->tree.nodes.count);

	for (size_t id = 1; id < common->tree.nodes.count; id++) {
		struct node node = common->tree.nodes.items[id];
		u32 leaf = table->leaves[id];

		is_left_out[id] =
			is_left_out[node.parent] ||
			has_come_or_gone(comparison, &comparison->function_totals[node.item]);
		for (int i = 0; i < SIDES && leaf != NO_ID && !is_left_out[id]; i++) {
			amount_add(&functions[leaf].amounts[i], comparison->selves[id].amounts[i]);
			functions[leaf].unevenness[i] = comparison->functions[leaf].unevenness[i];
		}
	}
	return functions;
}

static bool compares_waits_of_runs(const struct comparison *comparison)
{
	const struct side *sides = comparison->alignment.sides;

	return !comparison->options.is_one_recording && view_is_measured(sides[BEFORE].view) &&
	       view_is_measured(sides[AFTER].view) && sides[AFTER].view->unit == UNIT_NANOSECONDS;
}

/* Most functions do not change, so the median of their ratios is the scale that lines them up. */
static bool scale_by_median(struct comparison *comparison, const struct difference *functions)
{
	const struct side *sides = comparison->alignment.sides;
	double samples[SIDES] = {(double)sides[BEFORE].total.samples,
	                         (double)sides[AFTER].total.samples};
	double smaller_part =
		MIN(samples[BEFORE], samples[AFTER]) / (samples[BEFORE] + samples[AFTER]);
	SCOPED(vec) VEC(double) ratios = {0};
	bool counts_waits = compares_waits_of_runs(comparison);
	double precision = 0;

	for (size_t i = 0; i < comparison->alignment.common.frames.count; i++) {
		const struct amount *amounts = functions[i].amounts;
		double before = (double)amounts[BEFORE].samples,
		       after = (double)amounts[AFTER].samples;

		if (!amounts[BEFORE].weight || !amounts[AFTER].weight ||
		    (before + after) * smaller_part < FEWEST_STEADY_SAMPLES)
			continue;
		/* All waits may have grown longer at once. Their number tells how much was done. */
		if (counts_waits)
			vec_push(&ratios, log(after / before));
		else
			vec_push(&ratios,
			         log(share_of(amounts[AFTER].weight, amounts[BEFORE].weight)));
		precision +=
			1 / sqrt(dispersion(comparison, &functions[i]) * (1 / before + 1 / after));
	}
	if (ratios.count < FEWEST_STEADY_FUNCTIONS)
		return false;
	comparison->scale = exp(median(ratios.items, ratios.count));
	comparison->scale_variance = M_PI_2 * (double)ratios.count / (precision * precision);
	return true;
}

static bool find_steady_scale(struct comparison *comparison, const struct row_table *table)
{
	if (!comparison->options.is_one_recording) {
		SCOPED(memory)
		struct difference *lasting = functions_in_lasting_stacks(comparison, table);

		if (scale_by_median(comparison, lasting))
			return true;
	}
	return scale_by_median(comparison, comparison->functions);
}

static bool runs_have_durations(const struct view *view)
{
	vec_each(source, &view->sources)
		if (view->slices_are_runs && source->emptiness == NOT_EMPTY &&
		    view_source_seconds(source) <= 0)
			return false;
	return true;
}

/* Shares would hide the growth of a program's only wait. */
static enum scaling scaling_without_steady_functions(const struct comparison *comparison)
{
	for (int side = 0; side < SIDES; side++) {
		const struct view *view = comparison->alignment.sides[side].view;

		if (view_seconds(view) <= 0 || !runs_have_durations(view))
			return SCALE_SHARE;
	}
	return compares_waits_of_runs(comparison) ? SCALE_TIME : SCALE_SHARE;
}

bool find_scale(struct comparison *comparison, const struct row_table *table, struct error *error)
{
	const struct side *sides = comparison->alignment.sides;
	enum scaling *scaling = &comparison->options.scaling;

	if (*scaling == SCALE_STEADY && !find_steady_scale(comparison, table))
		*scaling = scaling_without_steady_functions(comparison);
	if (*scaling == SCALE_SHARE)
		comparison->scale =
			(double)sides[AFTER].total.weight / (double)sides[BEFORE].total.weight;
	if (*scaling == SCALE_NONE || *scaling == SCALE_RATIO)
		comparison->scale =
			(double)comparison->runs[AFTER] / (double)comparison->runs[BEFORE];
	if (*scaling == SCALE_RATIO)
		comparison->scale *=
			comparison->options.work[AFTER] / comparison->options.work[BEFORE];
	if (*scaling != SCALE_TIME)
		return true;
	comparison->scale = view_seconds(sides[AFTER].view) / view_seconds(sides[BEFORE].view);
	return (isnormal(comparison->scale) && runs_have_durations(sides[BEFORE].view) &&
	        runs_have_durations(sides[AFTER].view)) ||
	       FAIL_WITH(error, ADVICE_ABOUT_SCALE,
	                 "scaling by time needs both durations, and an input has none");
}
