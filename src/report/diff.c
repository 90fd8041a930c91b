#include "report/diff.h"

#include <math.h>

#include "analysis/comparison_text.h"
#include "base/json.h"
#include "report/health.h"
#include "view/quantity.h"

#define FIGURES_WIDTH 49
#define PATHS_LISTED 10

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
		add_function_line(out, terminal, FIGURES_WIDTH, frame_name(common, *id), NULL);
	}
}

static void add_changed_paths(const struct comparison *comparison, struct text *out)
{
	const struct view *common = &comparison->alignment.common;
	const id_vec *nodes = &comparison->changed_paths;
	SCOPED(text) struct text cell = {0};
	SCOPED(vec) id_vec frames = {0};

	if (nodes->count)
		text_format(out, "\ncall paths\n%9s%10s  %s\n", "change", "of total",
		            "path (total)");
	for (size_t i = 0; i < MIN(nodes->count, PATHS_LISTED); i++) {
		const struct difference *total = &comparison->totals[nodes->items[i]];

		add_change(&cell, relative_change(comparison, total));
		add_column(out, &cell, 9);
		text_format(out, "%+9.1f%%  ",
		            100 * absolute_change(comparison, total) /
		                    scaled_before(comparison, &comparison->totals[ROOT]));
		view_path(common, nodes->items[i], &frames);
		for (size_t depth = frames.count; depth--;)
			text_format(out, "%s%c", frame_name(common, frames.items[depth]),
			            depth ? ';' : '\n');
	}
	if (nodes->count > PATHS_LISTED)
		text_format(out, "and %zu more\n", nodes->count - PATHS_LISTED);
}

void write_diff_text(const struct comparison *comparison, const struct terminal *terminal,
                     struct writer *writer)
{
	SCOPED(text) struct text rest = {0};
	struct text *out = &writer->text;

	for (int i = 0; i < SIDES; i++) {
		const struct view *view = comparison->alignment.sides[i].view;

		text_format(out, "%-7s ", i == BEFORE ? "before" : "after");
		add_view_name(view, true, out);
		text_add(out, ": ");
		add_total(out, view, NULL);
		if (view->filters)
			text_format(out, ", with %s", view->filters);
		text_add_char(out, '\n');
	}
	describe_scaling(comparison, out);
	text_add_char(out, '\n');
	add_table(comparison, "regressions", &comparison->regressions, terminal, out);
	add_table(comparison, "improvements", &comparison->improvements, terminal, out);
	if (!comparison->regressions.count && !comparison->improvements.count)
		add_changed_paths(comparison, out);
	describe_what_is_left(comparison, &rest);
	if (rest.count)
		text_format(out, "\n%s\n", text_string(&rest));
}

/* Null if noise cannot be judged. */
static json_t *json_if_judged(const struct comparison *comparison, double number)
{
	return comparison->alignment.counts_samples ? json_number(number) : json_null();
}

static json_t *changes_json(const struct comparison *comparison, const id_vec *functions)
{
	const struct view *common = &comparison->alignment.common;
	double unit = pow(10, common->decimals);
	json_t *changes = json_array();

	vec_each(id, functions) {
		const struct difference *function = &comparison->functions[*id];
		double change = relative_change(comparison, function);

		json_array_append_new(
			changes,
			json_pack("{ss sf sf so sf so}", "name", frame_name(common, *id), "before",
		                  scaled_before(comparison, function) / unit, "after",
		                  (double)function->amounts[AFTER].weight / unit, "change",
		                  json_number(change), "before_unscaled",
		                  (double)function->amounts[BEFORE].weight / unit, "p_value",
		                  json_if_judged(comparison, function->p_value)));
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
	                     json_if_judged(comparison, comparison->detectable_if_new),
	                     "detectable_in_widest",
	                     json_if_judged(comparison, comparison->detectable_in_widest), "health",
	                     "before", json_health(sides[BEFORE].view), "after",
	                     json_health(sides[AFTER].view)),
	           writer);
}
