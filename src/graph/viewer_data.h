/* The tree for the viewer's script. viewer/graph_data.js has the layout. */
#pragma once

#include "graph/graph.h"

/* In pieces with commas between them, each deflated and in base 64. */
void add_viewer_data(const struct graph *graph, struct pool *pool, struct text *out);
