/* Colours a graph by the ratio of its view's first other event. viewer/ratio.js does the same. */
#pragma once

#include "base/json.h"
#include "graph/graph.h"

/* Once the graph has its layout. The functions below need this to have been called. */
void color_by_ratio(struct graph *graph);
/* The totals of that event in the reversal of the graph's tree, to which it may add nodes. */
struct amount *reversed_other_totals(const struct graph *graph, struct tree *reversed);

u32 color_of_ratio(const struct graph *graph, const struct layout *layout, u32 node);
/* For a tooltip. */
void describe_ratio(const struct graph *graph, const struct layout *layout, u32 node,
                    struct text *tip);
void add_ratio_legend(struct graph *graph);
/* What the viewer needs to work out the colours itself. */
json_t *describe_ratio_scale(const struct graph *graph);
