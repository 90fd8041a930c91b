/* The words above a graph, which let it be understood by someone who only gets the file. */
#pragma once

#include "graph/graph.h"

void caption_view(struct graph *graph);
void caption_comparison(struct graph *graph);
