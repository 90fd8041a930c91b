/* Says what the colours of a view's graph stand for. */
#pragma once

#include "graph/graph.h"

void add_view_legend(struct graph *graph);
