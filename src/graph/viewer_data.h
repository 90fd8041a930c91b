/* The tree for the viewer's script, deflated and in base 64. viewer/model.js has the layout. */
#pragma once

#include "graph/graph.h"

void add_viewer_data(const struct graph *graph, struct text *out);
void add_base64(struct text *out, struct bytes bytes);
