#include "report/top.h"

#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "report/csv.h"
#include "report/health.h"
#include "report/ratio_cells.h"
#include "report/top_ratios.h"
#include "report/wait_callers.h"
#include "view/quantity.h"

#define FIGURES_WIDTH 35

void top_release(struct top *top)
{
	vec_free(&top->ranks);
	vec_each(other, &top->others)
		other_ranks_release(other);
	vec_free(&top->others);
}

static id_vec hottest_path(const struct view *view, u32 *leaf)
{
	id_vec frames = {0};

	*leaf = heaviest_stack(view);
	view_path(view, *leaf, &frames);
	return frames;
}

static void add_path(const struct view *view, const struct terminal *terminal, struct text *out)
{
	u32 leaf;
	SCOPED(vec) id_vec frames = hottest_path(view, &leaf);

	set_tone(out, terminal, TONE_HEADING);
	text_format(out, "\nhottest path (%.1f%%)",
	            100 * share_of(view->tree.own.items[leaf].weight, view_total(view).weight));
	add_fitted_line(out, terminal, 0, "");
	for (size_t i = frames.count; i--;) {
		text_add(out, "  ");
		add_function_line(out, terminal, 2, frame_name(view, frames.items[i]), NULL);
	}
}

/* "libc.so.6", "[libc.so.6]" or "[libc.so.6+0x10]", but not a function named after its module. */
static bool stands_for_module(const char *name, const char *module)
{
	return same_string(name, module) || (name[0] == '[' && strstr(name, module));
}

const char *module_beside_name(const struct view *view, u32 frame)
{
	const char *module = frame_module(view, frame);

	return *module && !stands_for_module(frame_name(view, frame), module) ? module : NULL;
}

void write_top_text(const struct top *top, const struct terminal *terminal, struct writer *writer)
{
	const struct view *view = top->view;
	struct amount total = view_total(view);
	struct text *out = &writer->text;
	size_t figures_width = FIGURES_WIDTH + top_ratios_width(top);

	add_total(out, view, NULL);
	text_add_char(out, '\n');
	add_ratio_summaries(out, view);
	text_add_char(out, '\n');
	set_tone(out, terminal, TONE_HEADING);
	text_format(out, "%7s %6s %8s %9s  ", "self", "+/-", "total", "samples");
	add_top_ratio_headings(top, out);
	add_fitted_line(out, terminal, figures_width, top->heading);
	for (const struct rank *rank = top->ranks.items;
	     rank < top->ranks.items + top->shown && writer_drain(writer); rank++) {
		double self = share_of(rank->self.weight, total.weight),
		       all = 100 * share_of(rank->total.weight, total.weight);

		set_tone(out, terminal, tone_of_share(self));
		if (!isnan(rank->margin))
			text_format(out, "%6.2f%% %6.2f %7.2f%% %9" PRIu64 "  ", 100 * self,
			            100 * rank->margin, all, rank->self.samples);
		else if (view->counts_samples)
			text_format(out, "%6.2f%% %6s %7.2f%% %9" PRIu64 "  ", 100 * self, "-", all,
			            rank->self.samples);
		else
			text_format(out, "%6.2f%% %6s %7.2f%% %9s  ", 100 * self, "-", all, "-");
		set_tone(out, terminal, TONE_PLAIN);
		add_top_ratios(top, rank, terminal, out);
		add_function_line(out, terminal, figures_width, frame_name(view, rank->frame),
		                  module_beside_name(view, rank->frame));
		if (top->with_path)
			add_wait_callers(view, rank, terminal, out);
	}
	if (top->shown < top->ranks.count)
		text_format(out, "%*s%zu more; %s\n", (int)figures_width, "",
		            top->ranks.count - top->shown, top->how_to_show_all);
	if (top->with_path)
		add_path(view, terminal, out);
}

static json_t *rank_json(const struct top *top, const struct rank *rank, struct amount total)
{
	const struct view *view = top->view;
	double self = share_of(rank->self.weight, total.weight);
	json_t *row = json_pack("{ss ss sf sf sn sn sn}", "name", frame_name(view, rank->frame),
	                        "module", frame_module(view, rank->frame), "self", self, "total",
	                        share_of(rank->total.weight, total.weight), "self_samples",
	                        "total_samples", "margin");

	if (view->counts_samples) {
		json_object_set_new(row, "self_samples", json_count(rank->self.samples));
		json_object_set_new(row, "total_samples", json_count(rank->total.samples));
	}
	if (!isnan(rank->margin))
		json_object_set_new(row, "margin", json_real(rank->margin));
	if (top->others.count)
		json_object_set_new(row, "with", json_top_ratios(top, rank));
	return row;
}

void write_top_json(const struct top *top, struct writer *writer)
{
	const struct view *view = top->view;
	struct amount total = view_total(view);
	json_t *functions = json_array(), *path = json_array();
	json_t *others = view->others.count ? json_other_events(view) : NULL;
	bool counts = view->counts_samples;
	u32 leaf;
	SCOPED(vec) id_vec frames = hottest_path(view, &leaf);

	for (size_t i = 0; i < top->shown; i++)
		json_array_append_new(functions, rank_json(top, &top->ranks.items[i], total));
	for (size_t i = frames.count; i--;)
		json_array_append_new(path, json_string(frame_name(view, frames.items[i])));
	write_json(json_pack("{si ss? ss so so* so so so}", "version", JSON_VERSION, "event",
	                     view->event, "unit", unit_name(view->unit), "samples",
	                     counts ? json_count(total.samples) : json_null(), "with", others,
	                     "health", json_health(view), "functions", functions, "hottest_path",
	                     path),
	           writer);
}

void write_top_csv(const struct top *top, struct writer *writer)
{
	const struct view *view = top->view;
	struct amount total = view_total(view);
	struct text *out = &writer->text;

	text_add(out, "name,module,self,total,self_samples,total_samples,margin");
	add_top_ratio_csv_headings(top, out);
	text_add_char(out, '\n');
	for (const struct rank *rank = top->ranks.items;
	     rank < top->ranks.items + top->shown && writer_drain(writer); rank++) {
		double self = share_of(rank->self.weight, total.weight);

		add_csv_cell(out, frame_name(view, rank->frame));
		add_csv_cell(out, frame_module(view, rank->frame));
		text_format(out, "%.6f,%.6f", self, share_of(rank->total.weight, total.weight));
		if (view->counts_samples)
			text_format(out, ",%" PRIu64 ",%" PRIu64 ",", rank->self.samples,
			            rank->total.samples);
		else
			text_add(out, ",,,");
		if (!isnan(rank->margin))
			text_format(out, "%.6f", rank->margin);
		add_top_ratios_csv(top, rank, out);
		text_add_char(out, '\n');
	}
}
