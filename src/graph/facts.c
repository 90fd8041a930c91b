#include "graph/facts.h"

#include <math.h>

#include "graph/ratio_colors.h"
#include "view/quantity.h"

json_t *describe_graph(const struct graph *graph)
{
	const struct graph_options *options = graph->options;
	json_t *legend = json_array();
	json_t *ratio = graph->other ? describe_ratio_scale(graph) : NULL;

	vec_each(entry, &graph->legend)
		json_array_append_new(legend, json_pack("[s i]", entry->label, (int)entry->color));
	return json_pack("{so* ss% so ss% sb so ss si sb sb sf sf}", "ratio", ratio, "title",
	                 graph->title.items ? graph->title.items : "", graph->title.count, "lines",
	                 json_notes(&graph->lines), "health", graph->health.items,
	                 graph->health.count, "isHealthy", graph->is_healthy, "legend", legend,
	                 "howToRead", graph->how_to_read, "fewSamples", FEW_SAMPLES, "reverse",
	                 options->reverse, "growsUp", options->grows_up, "rowHeight",
	                 options->row_height, "fontSize", options->font_size);
}

json_t *describe_quantity(const struct graph *graph, u64 divisor)
{
	const struct view *view = graph->view;
	const char *count_name = graph->options->count_name;
	const char *noun = count_name ? count_name : weight_noun(view);
	bool is_time = view->unit == UNIT_NANOSECONDS && !count_name;

	return json_pack("{sf so sb sb sb}", "unit", (double)divisor / pow(10, view->decimals),
	                 "noun", is_time ? json_null() : json_text(noun), "countsSamples",
	                 view->counts_samples, "weighsSamples", view->unit == UNIT_SAMPLES,
	                 "isMeasured", view_is_measured(view));
}
