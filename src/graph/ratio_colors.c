#include "graph/ratio_colors.h"

#include <math.h>

#include "view/other_events.h"
#include "view/reshape.h"

#define LEGEND_STEPS 2 /* on either side of the whole */

void color_by_ratio(struct graph *graph)
{
	graph->other = graph->view->others.items;
	graph->ratio_scale = ratio_scale_of(graph->view, graph->other);
	struct view borrowed = view_of_other_event(graph->view, graph->other);

	graph->layout.other_totals = tree_totals(&borrowed.tree);
}

struct amount *reversed_other_totals(const struct graph *graph, struct tree *reversed)
{
	SCOPED(vec) VEC(struct amount) own = {0};

	for (u32 leaf = 0; leaf < graph->other->own.count; leaf++) {
		if (amount_is_empty(graph->other->own.items[leaf]))
			continue;
		u32 node = add_reversed_stack(reversed, &graph->view->tree, leaf);

		vec_extend_to(&own, (size_t)node + 1);
		amount_add(&own.items[node], graph->other->own.items[leaf]);
	}
	vec_extend_to(&own, reversed->nodes.count);
	struct tree borrowed = *reversed;

	borrowed.own.items = own.items;
	return tree_totals(&borrowed);
}

u32 color_of_ratio(const struct graph *graph, const struct layout *layout, u32 node)
{
	const struct ratio_scale *scale = &graph->ratio_scale;
	struct amount own = layout->totals[node], other = layout->other_totals[node];

	if (!ratio_is_trusted(scale, own, other))
		return COLOR_FEW_SAMPLES;
	if (!other.weight)
		return ratio_color(-1);
	return ratio_color(log2(ratio_of(own, other) / ratio_of(scale->own, scale->other)) /
	                   log2(RATIO_RANGE));
}

void describe_ratio(const struct graph *graph, const struct layout *layout, u32 node,
                    struct text *tip)
{
	struct amount own = layout->totals[node], other = layout->other_totals[node];

	text_format(tip, "; %.2f%% of %s, ",
	            100 * share_of(other.weight, graph->ratio_scale.other.weight),
	            graph->other->name);
	add_ratio(tip, &graph->ratio_scale, ratio_of(own, other));
	text_add_char(tip, ' ');
	add_ratio_name(tip, graph->view, graph->other);
	if (!ratio_is_trusted(&graph->ratio_scale, own, other))
		text_add(tip, ", on too few samples");
}

void add_ratio_legend(struct graph *graph)
{
	const struct ratio_scale *scale = &graph->ratio_scale;

	for (int step = -LEGEND_STEPS; step <= LEGEND_STEPS && scale->other.weight; step++) {
		double position = (double)step / LEGEND_STEPS;
		SCOPED(text) struct text label = {0};

		add_ratio(&label, scale,
		          ratio_of(scale->own, scale->other) * pow(RATIO_RANGE, position));
		if (step == -LEGEND_STEPS) {
			text_add(&label, " or less");
		} else if (step == LEGEND_STEPS) {
			text_add(&label, " or more ");
			add_ratio_name(&label, graph->view, graph->other);
		}
		vec_push(&graph->legend, (struct legend_entry){intern_string(&graph->ratio_labels,
		                                                             text_bytes(&label)),
		                                               ratio_color(position)});
	}
	vec_push(&graph->legend, (struct legend_entry){"too few samples", COLOR_FEW_SAMPLES});
}

json_t *describe_ratio_scale(const struct graph *graph)
{
	const struct ratio_scale *scale = &graph->ratio_scale;
	SCOPED(text) struct text name = {0};

	add_ratio_name(&name, graph->view, graph->other);
	return json_pack("{ss ss sf sf sf}", "event", graph->other->name, "name",
	                 text_string(&name), "factor", scale->factor, "whole",
	                 ratio_of(scale->own, scale->other), "samplesPerWeight",
	                 share_of(scale->other.samples, scale->own.weight));
}
