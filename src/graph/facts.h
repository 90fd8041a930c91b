/* What the viewer's script is told of a graph besides its tree. viewer/profile.js has the types. */
#pragma once

#include "base/json.h"
#include "graph/graph.h"

/* The caption, and the options of drawing. */
json_t *describe_graph(const struct graph *graph);
/* For weights that were divided by `divisor`. */
json_t *describe_quantity(const struct graph *graph, u64 divisor);
