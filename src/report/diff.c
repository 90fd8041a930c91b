#include "report/diff.h"

#include "analysis/comparison_text.h"
#include "view/quantity.h"

/* Markdown shows lines that start so as they are. */
#define INDENT "    "
#define FIGURES_WIDTH 53
#define DETAIL INDENT "           "
#define PATHS_LISTED 10

static void add_column(struct text *out, struct text *cell, int width)
{
	text_format(out, "%*s%s", MAX(width - (int)text_width(text_bytes(cell)), 1), "",
	            text_string(cell));
	cell->count = 0;
}

static void add_heading(const char *heading, const char *subject, struct text *out)
{
	text_format(out, "\n%s\n\n" INDENT "%9s%10s%14s%14s  %s\n", heading, "change", "of total",
	            "before", "after", subject);
}

static void add_figures(const struct comparison *comparison, const struct difference *difference,
                        enum tone tone, const struct terminal *terminal, struct text *out)
{
	const struct view *common = &comparison->alignment.common;
	const char *noun = common->unit == UNIT_NANOSECONDS ? NULL : "";
	SCOPED(text) struct text cell = {0};

	text_add(out, INDENT);
	add_change(&cell, relative_change(comparison, difference));
	set_tone(out, terminal, tone);
	add_column(out, &cell, 9);
	set_tone(out, terminal, TONE_PLAIN);
	text_format(out, "%+9.1f%%", 100 * change_of_total(comparison, difference));
	add_quantity(&cell, common, rounded_weight(scaled_before(comparison, difference)), noun);
	add_column(out, &cell, 14);
	add_quantity(&cell, common, difference->amounts[AFTER].weight, noun);
	add_column(out, &cell, 14);
	text_add(out, "  ");
}

static void add_interval_line(const struct comparison *comparison,
                              const struct difference *difference, const struct terminal *terminal,
                              struct text *out)
{
	if (!comparison->judges_noise)
		return;
	set_tone(out, terminal, TONE_FAINT);
	text_add(out, DETAIL "95%: ");
	add_interval(out, comparison, difference);
	set_tone(out, terminal, TONE_PLAIN);
	text_add_char(out, '\n');
}

static void add_table(const struct comparison *comparison, const char *heading,
                      const id_vec *functions, const struct terminal *terminal, struct text *out)
{
	enum tone tone = functions == &comparison->regressions ? TONE_HOT : TONE_HEADING;

	if (functions->count)
		add_heading(heading, "function (self)", out);
	vec_each(id, functions) {
		add_figures(comparison, &comparison->functions[*id], tone, terminal, out);
		add_function_line(out, terminal, FIGURES_WIDTH,
		                  frame_name(&comparison->alignment.common, *id), NULL);
		add_interval_line(comparison, &comparison->functions[*id], terminal, out);
	}
}

/* A terminal gets the innermost callers that fit. */
static void add_callers(const struct cause *cause, const struct terminal *terminal,
                        struct text *out)
{
	size_t end = cause->path.count - 1, first = end, width = strlen(DETAIL "under ...;");

	while (first) {
		width += text_width(bytes_of(cause->path.items[first - 1])) + 1;
		if (width > terminal->width && first < end)
			break;
		first--;
	}
	if (first == end)
		return;
	SCOPED(text) struct text line = {0};

	text_add(&line, first ? DETAIL "under …;" : DETAIL "under ");
	for (size_t i = first; i < end; i++)
		text_format(&line, "%s%s", i > first ? ";" : "", cause->path.items[i]);
	add_fitted_line(out, terminal, 0, text_string(&line));
}

static void add_cause(const struct comparison *comparison, const struct cause *cause,
                      const struct terminal *terminal, struct text *out)
{
	static const enum tone tones[] = {TONE_HOT, TONE_HEADING, TONE_PLAIN};

	add_figures(comparison, &cause->difference, tones[cause->kind], terminal, out);
	add_function_line(out, terminal, FIGURES_WIDTH, cause->name,
	                  cause->is_self ? "self" : "total");
	add_interval_line(comparison, &cause->difference, terminal, out);
	if (cause->counterpart) {
		text_add(out, absolute_change(comparison, &cause->difference) > 0 ? DETAIL "from "
		                                                                  : DETAIL "to ");
		add_function_line(out, terminal, strlen(DETAIL "from "), cause->counterpart, NULL);
	}
	add_callers(cause, terminal, out);
}

static void add_causes(const struct comparison *comparison, const struct terminal *terminal,
                       struct text *out)
{
	static const char *const headings[] = {"causes: worse", "causes: better",
	                                       "causes: cost that only moved"};

	vec_each(cause, &comparison->causes.list) {
		if (cause == comparison->causes.list.items || cause->kind != cause[-1].kind)
			add_heading(headings[cause->kind], "function", out);
		add_cause(comparison, cause, terminal, out);
	}
}

static void add_paragraph(const struct comparison *comparison,
                          void (*describe)(const struct comparison *, struct text *),
                          struct text *out)
{
	SCOPED(text) struct text words = {0};

	describe(comparison, &words);
	if (words.count)
		text_format(out, "\n%s\n", text_string(&words));
}

static void add_changed_paths(const struct comparison *comparison, const struct terminal *terminal,
                              struct text *out)
{
	const struct view *common = &comparison->alignment.common;
	const id_vec *nodes = &comparison->changed_paths;
	SCOPED(text) struct text cell = {0};
	SCOPED(vec) id_vec frames = {0};

	if (nodes->count)
		text_format(out, "\ncall paths\n\n" INDENT "%9s%10s  %s\n", "change", "of total",
		            "path (total)");
	for (size_t i = 0; i < MIN(nodes->count, PATHS_LISTED); i++) {
		const struct difference *total = &comparison->totals[nodes->items[i]];

		text_add(out, INDENT);
		add_change(&cell, relative_change(comparison, total));
		add_column(out, &cell, 9);
		text_format(out, "%+9.1f%%  ", 100 * change_of_total(comparison, total));
		view_path(common, nodes->items[i], &frames);
		for (size_t depth = frames.count; depth--;)
			text_format(out, "%s%c", frame_name(common, frames.items[depth]),
			            depth ? ';' : '\n');
		add_interval_line(comparison, total, terminal, out);
	}
	if (nodes->count > PATHS_LISTED)
		text_format(out, INDENT "and %zu more\n", nodes->count - PATHS_LISTED);
}

void write_diff_text(const struct comparison *comparison, const struct terminal *terminal,
                     struct writer *writer)
{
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
	add_paragraph(comparison, describe_cost_per_request, out);
	add_causes(comparison, terminal, out);
	add_table(comparison, "regressions", &comparison->regressions, terminal, out);
	add_table(comparison, "improvements", &comparison->improvements, terminal, out);
	if (!comparison->regressions.count && !comparison->improvements.count)
		add_changed_paths(comparison, terminal, out);
	add_paragraph(comparison, describe_what_is_left, out);
	add_paragraph(comparison, describe_runs, out);
}

void write_diff_verdict(const struct comparison *comparison, const struct terminal *terminal,
                        struct writer *writer)
{
	add_paragraph(comparison, describe_cost_per_request, &writer->text);
	add_causes(comparison, terminal, &writer->text);
	add_paragraph(comparison, describe_what_is_left, &writer->text);
	add_paragraph(comparison, describe_runs, &writer->text);
}
