#include "report/call_tree.h"

#include <inttypes.h>

#include "base/json.h"
#include "report/csv.h"
#include "report/health.h"
#include "report/top.h"
#include "view/quantity.h"

#define FIGURES_WIDTH 17
#define FORK_WIDTH 2
/* In a file too, or a deep tree would be mostly indentation. */
#define MOST_FORKS_DRAWN 40

/* A line of text: a row, or the sum of one's pruned children. */
struct tree_line {
	const struct tree_row *row;
	u32 depth;
	bool is_remainder;
	bool has_earlier_sibling, has_later_sibling;
};

typedef VEC(struct tree_line) tree_line_vec;

static double share_in(const struct call_tree *tree, struct amount amount)
{
	return share_of(amount.weight, tree->rows.items[0].total.weight);
}

/* Towards callers, only the rows at the start have time of their own. */
static bool has_self(const struct call_tree *tree, const struct tree_row *row)
{
	return !tree->options.to_callers || row->depth == 1;
}

static void link_siblings(tree_line_vec *lines)
{
	SCOPED(vec) id_vec path = {0};

	for (u32 i = 0; i < lines->count; i++) {
		u32 level = lines->items[i].depth - 1;

		if (level < path.count) {
			lines->items[path.items[level]].has_later_sibling = true;
			lines->items[i].has_earlier_sibling = true;
		}
		path.count = level;
		vec_push(&path, i);
	}
}

/* Pruned children get a line where they would be wide enough together. */
static tree_line_vec lay_out(const struct call_tree *tree)
{
	SCOPED(vec) id_vec path = {0};
	tree_line_vec lines = {0};

	for (u32 i = 0; i <= tree->rows.count; i++) {
		u32 depth = i < tree->rows.count ? tree->rows.items[i].depth : 0;

		while (path.count > depth) {
			const struct tree_row *parent = &tree->rows.items[path.items[--path.count]];

			if (parent->pruned_count &&
			    share_in(tree, parent->pruned) >= tree->options.least_share)
				vec_push(&lines,
				         (struct tree_line){parent, parent->depth + 1, true});
		}
		vec_push(&path, i);
		if (depth)
			vec_push(&lines, (struct tree_line){&tree->rows.items[i], depth});
	}
	link_siblings(&lines);
	return lines;
}

/* A line that has siblings, on the path to the current one. Only those indent. */
struct fork {
	u32 depth;
	bool continues;
};

typedef VEC(struct fork) fork_vec;

/* Returns the columns that it took. Where there is no room, the outermost forks are counted. */
static size_t add_indentation(struct text *out, const struct terminal *terminal,
                              const fork_vec *forks, u32 depth)
{
	size_t room = terminal->width - MIN(terminal->width, FIGURES_WIDTH);
	size_t most = MAX(MIN(room / 2 / FORK_WIDTH, MOST_FORKS_DRAWN), 4);
	size_t first = 0, start = out->count;

	if (forks->count > most) {
		first = forks->count - most + 2;
		text_format(out, "+%-3zu", first);
	}
	for (size_t i = first; i < forks->count; i++) {
		struct fork fork = forks->items[i];

		if (fork.depth == depth)
			text_add(out, fork.continues ? "├ " : "└ ");
		else
			text_add(out, fork.continues ? "│ " : "  ");
	}
	return text_width(bytes_from(text_bytes(out), start));
}

static void add_line(struct text *out, const struct terminal *terminal,
                     const struct call_tree *tree, const struct tree_line *line,
                     const fork_vec *forks)
{
	const struct tree_row *row = line->row;
	double total = share_in(tree, line->is_remainder ? row->pruned : row->total);
	double self = line->is_remainder || !has_self(tree, row) ? 0 : share_in(tree, row->self);

	set_tone(out, terminal, tone_of_share(self));
	text_format(out, "%6.2f%% ", 100 * total);
	if (self > 0)
		text_format(out, "%6.2f%%  ", 100 * self);
	else
		text_format(out, "%9s", "");
	set_tone(out, terminal, TONE_FAINT);
	size_t used = FIGURES_WIDTH + add_indentation(out, terminal, forks, line->depth);

	if (line->is_remainder) {
		SCOPED(memory) char *words = string_format("(%u more)", row->pruned_count);

		add_fitted_line(out, terminal, used, words);
		return;
	}
	set_tone(out, terminal, TONE_PLAIN);
	add_function_line(out, terminal, used, frame_name(tree->view, row->frame),
	                  module_beside_name(tree->view, row->frame));
}

void write_call_tree_text(const struct call_tree *tree, const struct terminal *terminal,
                          struct writer *writer)
{
	SCOPED(vec) tree_line_vec lines = lay_out(tree);
	SCOPED(vec) fork_vec forks = {0};
	struct text *out = &writer->text;
	bool is_pruned = false;

	add_total(out, tree->view, NULL);
	text_add(out, "\n\n");
	set_tone(out, terminal, TONE_HEADING);
	text_format(out, "%7s %7s  ", "total", "self");
	add_fitted_line(out, terminal, FIGURES_WIDTH,
	                tree->options.to_callers ? "each frame, and under it its callers"
	                                         : "each frame, and under it what it calls");
	for (size_t i = 0; i < lines.count && writer_drain(writer); i++) {
		const struct tree_line *line = &lines.items[i];

		while (forks.count && vec_last(&forks).depth >= line->depth)
			forks.count--;
		if (line->has_earlier_sibling || line->has_later_sibling)
			vec_push(&forks, (struct fork){line->depth, line->has_later_sibling});
		add_line(out, terminal, tree, line, &forks);
	}
	vec_each(row, &tree->rows)
		is_pruned |= row->pruned_count > 0;
	if (is_pruned)
		text_format(out, "\nnarrower frames are left out; %s\n", tree->how_to_show_all);
}

static json_t *samples_json(const struct view *view, struct amount amount)
{
	return view->counts_samples ? json_count(amount.samples) : json_null();
}

static json_t *row_json(const struct call_tree *tree, const struct tree_row *row)
{
	const struct view *view = tree->view;

	return json_pack("{ss ss si sf sf sf so so}", "name", frame_name(view, row->frame),
	                 "module", frame_module(view, row->frame), "depth", (int)row->depth - 1,
	                 "self", share_in(tree, row->self), "total", share_in(tree, row->total),
	                 "pruned", share_in(tree, row->pruned), "self_samples",
	                 samples_json(view, row->self), "total_samples",
	                 samples_json(view, row->total));
}

void write_call_tree_json(const struct call_tree *tree, struct writer *writer)
{
	const struct view *view = tree->view;
	const struct tree_row *whole = tree->rows.items;
	json_t *rows = json_array();

	for (size_t i = 1; i < tree->rows.count; i++)
		json_array_append_new(rows, row_json(tree, &tree->rows.items[i]));
	write_json(json_pack("{si ss? ss so so sb sf so}", "version", JSON_VERSION, "event",
	                     view->event, "unit", unit_name(view->unit), "samples",
	                     samples_json(view, whole->total), "health", json_health(view),
	                     "reversed", tree->options.to_callers, "pruned",
	                     share_in(tree, whole->pruned), "tree", rows),
	           writer);
}

void write_call_tree_csv(const struct call_tree *tree, struct writer *writer)
{
	struct text *out = &writer->text;

	text_add(out, "name,module,depth,self,total,pruned,self_samples,total_samples\n");
	for (size_t i = 1; i < tree->rows.count && writer_drain(writer); i++) {
		const struct tree_row *row = &tree->rows.items[i];

		add_csv_cell(out, frame_name(tree->view, row->frame));
		add_csv_cell(out, frame_module(tree->view, row->frame));
		text_format(out, "%u,%.6f,%.6f,%.6f", row->depth - 1, share_in(tree, row->self),
		            share_in(tree, row->total), share_in(tree, row->pruned));
		if (tree->view->counts_samples)
			text_format(out, ",%" PRIu64 ",%" PRIu64 "\n", row->self.samples,
			            row->total.samples);
		else
			text_add(out, ",,\n");
	}
}
