/* The frames of a graph as plain SVG elements, which need neither script nor style. */
#pragma once

#include "graph/graph.h"

/* Of a monospaced font's size. */
#define CHARACTER_WIDTH 0.602

void add_xml(struct text *out, struct bytes printable);

/* Draws them from y = 0, downward or upward. Returns how many rows there are. */
size_t draw_frames(const struct graph *graph, const struct layout *layout, double left,
                   double width, struct text *out);
