#include "analysis/comparison_text.h"
#include "model/event_choice.h"
#include "names/short_name.h"
#include "view/quantity.h"

#include <math.h>

#define LONGEST_NAME_IN_SENTENCE 48

void add_change(struct text *text, double change)
{
	if (isinf(change))
		text_add(text, "new");
	else if (change <= -1)
		text_add(text, "gone");
	else
		text_format(text, "%+.*f%%", fabs(change) < 0.0995, 100 * change);
}

void add_interval(struct text *text, const struct comparison *comparison,
                  const struct difference *difference)
{
	if (is_new_or_gone(difference)) {
		struct interval interval = interval_of_total(comparison, difference);

		text_format(text, "%+.1f%% to %+.1f%% of total", 100 * interval.low,
		            100 * interval.high);
		return;
	}
	struct interval interval = relative_interval(comparison, difference);

	add_change(text, interval.low);
	text_add(text, " to ");
	add_change(text, interval.high);
}

void describe_cost_per_request(const struct comparison *comparison, struct text *text)
{
	const struct view *common = &comparison->alignment.common;
	const struct difference *all = &comparison->totals[ROOT];
	bool is_time = common->unit == UNIT_NANOSECONDS;
	bool has_waits = same_string(common->event, WALL_TIME_NAME) ||
	                 same_string(common->event, OFF_CPU_NAME);

	if (comparison->options.scaling != SCALE_RATIO)
		return;
	text_add(text, is_time && !has_waits ? "CPU per request: " : "Per request: ");
	for (int side = 0; side < SIDES; side++) {
		if (is_time)
			add_duration(text, weight_per_request(comparison, side));
		else if (weight_per_request(comparison, side) >= 1000)
			text_format(text, "%.0f %s", weight_per_request(comparison, side),
			            weight_noun(comparison->alignment.sides[side].view));
		else
			text_format(text, "%.4g %s", weight_per_request(comparison, side),
			            weight_noun(comparison->alignment.sides[side].view));
		text_add(text, side == BEFORE ? " before, " : " after, ");
	}
	add_change(text, relative_change(comparison, all));
	if (comparison->judges_noise) {
		text_add(text, " (");
		add_interval(text, comparison, all);
		text_add(text, all->p_value > FALSE_ALARM_RATE_PER_REQUEST
		                       ? "), not significant at 1%"
		                       : ")");
	}
	text_add_char(text, '.');
}

void describe_runs(const struct comparison *comparison, struct text *text)
{
	double deviation = 100 * sqrt(comparison->run_variance);

	if (!comparison->judges_noise || comparison->options.is_one_recording)
		return;
	if (has_repeated_runs(comparison)) {
		text_format(text,
		            "%zu run%s against %zu. Beyond sampling, a typical function varies by "
		            "%.0f%% between runs.",
		            comparison->runs[BEFORE], plural(comparison->runs[BEFORE]),
		            comparison->runs[AFTER], deviation);
		return;
	}
	if (comparison->knows_run_variance)
		text_format(text,
		            "One run a side: %.0f%% between runs is allowed for, from the spread "
		            "of the functions; the rest of that variance is not covered.",
		            deviation);
	else
		text_add(text, "One run a side: the variance between runs is not covered.");
	text_add(text, " Record five runs of each, in turns, into two folders.");
}

void describe_scaling(const struct comparison *comparison, struct text *text)
{
	static const char *const reasons[] = {
		[SCALE_STEADY] = "to line up the functions that did not change",
		[SCALE_SHARE] = "to make the totals equal",
		[SCALE_TIME] = "to compare per second",
		[SCALE_NONE] = "to compare per run",
		[SCALE_RATIO] = "to compare per unit of work"};
	enum scaling scaling = comparison->options.scaling;

	text_add(text, "Total ");
	add_change(text, change_in_total(comparison));
	if (scaling == SCALE_NONE && comparison->scale == 1) {
		text_add(text, ". Scale none: weights are compared as they are.");
		return;
	}
	text_format(text, " as recorded. Scale %s: before is multiplied by %.4g %s",
	            scaling_name(scaling), comparison->scale, reasons[scaling]);
	if (scaling != SCALE_SHARE) {
		text_add(text, ", which leaves the total at ");
		add_change(text, relative_change(comparison, &comparison->totals[ROOT]));
	}
	text_add_char(text, '.');
}

void describe_what_is_left(const struct comparison *comparison, struct text *text)
{
	bool none = !comparison->regressions.count && !comparison->improvements.count &&
	            !comparison->causes.list.count && !total_has_changed(comparison);

	if (none && !comparison->judges_noise) {
		text_format(text,
		            "No function changed by %g%% of the total. Noise cannot be judged.",
		            comparison->options.min_change);
	} else if (none) {
		text_add(text, comparison->changed_paths.count
		                       ? "No significant change in any function's own weight, but "
		                         "some call paths changed. "
		                       : "No significant change. ");
		if (!isfinite(comparison->detectable_if_new + comparison->detectable_in_widest)) {
			text_add(text, "At this scale, these captures could not have shown one.");
			return;
		}
		text_format(text,
		            "The smallest that these captures could have shown: a new function of "
		            "%.1f%% of the total",
		            100 * comparison->detectable_if_new);
		if (comparison->widest_function != NO_ID) {
			text_format(text, ", or %.0f%% more in the widest (",
			            100 * comparison->detectable_in_widest);
			add_fitted_name(text,
			                frame_name(&comparison->alignment.common,
			                           comparison->widest_function),
			                LONGEST_NAME_IN_SENTENCE);
			text_add(text, ") throughout");
		}
		text_add_char(text, '.');
	} else if (!comparison->judges_noise) {
		text_add(text, "Noise cannot be judged, so changes are chosen by size alone.");
	}
	if (comparison->small_changes)
		text_format(text,
		            "%sNot reported: %zu significant change%s under %g%% of the total "
		            "(%s).",
		            text->count ? " " : "", comparison->small_changes,
		            plural(comparison->small_changes), comparison->options.min_change,
		            comparison->options.min_change_name);
}
