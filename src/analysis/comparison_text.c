#include "analysis/comparison_text.h"
#include "names/short_name.h"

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

void describe_scaling(const struct comparison *comparison, struct text *text)
{
	static const char *const reasons[] = {
		[SCALE_STEADY] = "to line up the functions that did not change",
		[SCALE_SHARE] = "to make the totals equal",
		[SCALE_TIME] = "to compare per second",
		[SCALE_RATIO] = "to compare per unit of work"};
	enum scaling scaling = comparison->options.scaling;

	text_add(text, "Total ");
	add_change(text, change_in_total(comparison));
	if (scaling == SCALE_NONE) {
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
	bool none = !comparison->regressions.count && !comparison->improvements.count;

	if (none && !comparison->alignment.counts_samples) {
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
			text_add_char(text, ')');
		}
		text_add_char(text, '.');
	} else if (!comparison->alignment.counts_samples) {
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
