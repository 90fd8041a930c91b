/* The whole tree for the viewer's script, deflated and in base 64. viewer_model.js has the layout.
 */
#pragma once

#include "formats/graph.h"

void add_viewer_data(const struct graph *graph, struct text *out);
