#include "report/diff.h"

#include <math.h>

#include "base/json.h"
#include "report/health.h"
#include "report/quantity.h"

#define FIGURES_WIDTH 49
#define LONGEST_NAME_IN_SENTENCE 48

void add_change(struct text *text, double change)
{
	if (isinf(change) || change <= -1)
		text_add(text, isinf(change) ? "new" : "gone");
	else
		text_format(text, "%+.*f%%", fabs(change) < 0.0995, 100 * change);
}

static double change_in_total(const struct comparison *comparison)
{
	const struct amount *amounts = comparison->totals[ROOT].amounts;

	return share_of(amounts[AFTER].weight, amounts[BEFORE].weight) - 1;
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

static bool has_moved_weight(const struct comparison *comparison)
{
	for (size_t node = 1; node < comparison->alignment.common.tree.nodes.count; node++)
		if (comparison->totals[node].verdict == VERDICT_CHANGED)
			return true;
	return false;
}

void describe_what_is_left(const struct comparison *comparison, struct text *text)
{
	bool none = !comparison->regressions.count && !comparison->improvements.count;

	if (none && !comparison->alignment.counts_samples) {
		text_format(text,
		            "No function changed by %g%% of the total. Noise cannot be judged.",
		            comparison->options.min_change);
	} else if (none) {
		text_add(text, has_moved_weight(comparison)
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
			text_add_shortened(text,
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

static void add_column(struct text *out, struct text *cell, int width)
{
	text_format(out, "%*s%s", MAX(width - (int)text_width(text_bytes(cell)), 1), "",
	            text_string(cell));
	cell->count = 0;
}

static void add_table(const struct comparison *comparison, const char *heading,
                      const id_vec *functions, const struct terminal *terminal, struct text *out)
{
	const struct view *common = &comparison->alignment.common;
	SCOPED(text) struct text cell = {0};

	if (functions->count)
		text_format(out, "\n%s\n%9s%10s%14s%14s  %s\n", heading, "change", "of total",
		            "before", "after", "function (self)");
	vec_each(id, functions) {
		const struct difference *function = &comparison->functions[*id];

		add_change(&cell, relative_change(comparison, function));
		set_tone(out, terminal,
		         functions == &comparison->regressions ? TONE_HOT : TONE_HEADING);
		add_column(out, &cell, 9);
		set_tone(out, terminal, TONE_PLAIN);
		text_format(out, "%+9.1f%%",
		            100 * absolute_change(comparison, function) /
		                    scaled_before(comparison, &comparison->totals[ROOT]));
		add_quantity(&cell, common, rounded_weight(scaled_before(comparison, function)),
		             common->unit == UNIT_NANOSECONDS ? NULL : "");
		add_column(out, &cell, 14);
		add_quantity(&cell, common, function->amounts[AFTER].weight,
		             common->unit == UNIT_NANOSECONDS ? NULL : "");
		add_column(out, &cell, 14);
		text_add(out, "  ");
		add_fitted_line(out, terminal, FIGURES_WIDTH, frame_name(common, *id));
	}
}

void write_diff_text(const struct comparison *comparison, const struct terminal *terminal,
                     struct writer *writer)
{
	SCOPED(text) struct text rest = {0};
	struct text *out = &writer->text;

	for (int i = 0; i < SIDES; i++) {
		const struct view *view = comparison->alignment.sides[i].view;

		text_format(out, "%-7s %s: ", i == BEFORE ? "before" : "after",
		            view->sources.items->source->name);
		add_total(out, view, NULL);
		if (view->filters)
			text_format(out, ", with %s", view->filters);
		text_add_char(out, '\n');
	}
	describe_scaling(comparison, out);
	text_add_char(out, '\n');
	add_table(comparison, "regressions", &comparison->regressions, terminal, out);
	add_table(comparison, "improvements", &comparison->improvements, terminal, out);
	describe_what_is_left(comparison, &rest);
	if (rest.count)
		text_format(out, "\n%s\n", text_string(&rest));
}

static json_t *changes_json(const struct comparison *comparison, const id_vec *functions)
{
	const struct view *common = &comparison->alignment.common;
	double unit = pow(10, common->decimals);
	json_t *changes = json_array();

	vec_each(id, functions) {
		const struct difference *function = &comparison->functions[*id];
		double change = relative_change(comparison, function);
		bool judged = comparison->alignment.counts_samples;

		json_array_append_new(
			changes,
			json_pack("{ss sf sf so sf so}", "name", frame_name(common, *id), "before",
		                  scaled_before(comparison, function) / unit, "after",
		                  (double)function->amounts[AFTER].weight / unit, "change",
		                  json_number(change), "before_unscaled",
		                  (double)function->amounts[BEFORE].weight / unit, "p_value",
		                  judged ? json_number(function->p_value) : json_null()));
	}
	return changes;
}

void write_diff_json(const struct comparison *comparison, struct writer *writer)
{
	const struct view *common = &comparison->alignment.common;
	const struct side *sides = comparison->alignment.sides;
	bool judged = comparison->alignment.counts_samples;

	write_json(json_pack("{si ss? ss ss so so sb so so so so so s{so so}}", "version",
	                     JSON_VERSION, "event", common->event, "unit", unit_name(common->unit),
	                     "scale", scaling_name(comparison->options.scaling), "scale_factor",
	                     json_number(comparison->scale), "total_change",
	                     json_number(change_in_total(comparison)), "noise_judged", judged,
	                     "regressions", changes_json(comparison, &comparison->regressions),
	                     "improvements", changes_json(comparison, &comparison->improvements),
	                     "small_changes", json_count(comparison->small_changes),
	                     "detectable_if_new",
	                     judged ? json_number(comparison->detectable_if_new) : json_null(),
	                     "detectable_in_widest",
	                     judged ? json_number(comparison->detectable_in_widest) : json_null(),
	                     "health", "before", json_health(sides[BEFORE].view), "after",
	                     json_health(sides[AFTER].view)),
	           writer);
}
