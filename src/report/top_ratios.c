#include "report/top_ratios.h"

#include "report/csv.h"
#include "report/ratio_cells.h"

#define SHARES_WIDTH 17

size_t top_ratios_width(const struct top *top)
{
	return top->others.count * (SHARES_WIDTH + RATIO_CELL_WIDTH + 1);
}

void add_top_ratio_headings(const struct top *top, struct text *out)
{
	for (size_t i = 0; i < top->others.count; i++) {
		SCOPED(memory) char *self = string_format("[%zu] self", i + 1);

		text_format(out, "%8s %8s%*s  ", self, "total", RATIO_CELL_WIDTH - 1, "ratio");
	}
}

void add_top_ratios(const struct top *top, const struct rank *rank, const struct terminal *terminal,
                    struct text *out)
{
	vec_each(other, &top->others) {
		struct rank beside = other_rank_of(other, top->view, rank->frame);
		u64 whole = other->scale.other.weight;

		text_format(out, "%7.2f%% %7.2f%%", 100 * share_of(beside.self.weight, whole),
		            100 * share_of(beside.total.weight, whole));
		if (top->is_by_total)
			add_ratio_cell(out, terminal, &other->scale, rank->total, beside.total);
		else
			add_ratio_cell(out, terminal, &other->scale, rank->self, beside.self);
		text_add_char(out, ' ');
	}
}

json_t *json_top_ratios(const struct top *top, const struct rank *rank)
{
	json_t *list = json_array();

	vec_each(other, &top->others) {
		struct rank beside = other_rank_of(other, top->view, rank->frame);
		const struct ratio_scale *scale = &other->scale;

		json_array_append_new(
			list,
			json_pack("{ss sf sf so sb so sb}", "event", other->event, "self",
		                  share_of(beside.self.weight, scale->other.weight), "total",
		                  share_of(beside.total.weight, scale->other.weight), "ratio",
		                  json_ratio(rank->self, beside.self), "few_samples",
		                  !ratio_is_trusted(scale, rank->self, beside.self), "total_ratio",
		                  json_ratio(rank->total, beside.total), "total_few_samples",
		                  !ratio_is_trusted(scale, rank->total, beside.total)));
	}
	return list;
}

void add_top_ratio_csv_headings(const struct top *top, struct text *out)
{
	static const char *const columns[] = {"self", "total", "ratio", "few_samples"};

	vec_each(other, &top->others) {
		for (size_t i = 0; i < COUNT_OF(columns); i++) {
			SCOPED(memory)
			char *heading = string_format("%s %s", other->event, columns[i]);

			text_add_char(out, ',');
			add_csv_cell(out, heading);
			out->count--; /* the comma that follows a cell */
		}
	}
}

void add_top_ratios_csv(const struct top *top, const struct rank *rank, struct text *out)
{
	vec_each(other, &top->others) {
		struct rank beside = other_rank_of(other, top->view, rank->frame);
		u64 whole = other->scale.other.weight;

		text_format(out, ",%.6f,%.6f,", share_of(beside.self.weight, whole),
		            share_of(beside.total.weight, whole));
		if (rank->self.weight)
			text_format(out, "%.6g", ratio_of(rank->self, beside.self));
		text_format(out, ",%d", !ratio_is_trusted(&other->scale, rank->self, beside.self));
	}
}
