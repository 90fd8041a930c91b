/* The nodes that the viewer gets, depth first. Neighbours too light to keep become one. */
#pragma once

#include "graph/graph.h"

/* A graph that is coloured by a ratio is no differential, so the other event has that side. */
#define OTHER_EVENT BEFORE

struct viewer_node {
	u32 node; /* in the layout's tree; NO_ID for a run of neighbours that are left out */
	union {
		u32 children;
		u32 run;
	};
};

struct omitted_run {
	struct amount amounts[SIDES];
	u64 joined;
	u32 parent, place; /* in the list, counted from the parent's */
};

struct viewer_nodes {
	VEC(struct viewer_node) list;
	VEC(struct omitted_run) runs;
};

/* Keeps those that are at least as wide as `lightest`. */
struct viewer_nodes viewer_nodes_of(const struct graph *graph, double lightest);
void viewer_nodes_release(struct viewer_nodes *nodes);

/* Sets the sides that the graph has. */
static inline void node_amounts(const struct graph *graph, u32 node, bool total,
                                struct amount *amounts)
{
	if (graph->comparison)
		memcpy(amounts,
		       (total ? graph->comparison->totals : graph->comparison->selves)[node]
		               .amounts,
		       SIDES * sizeof(*amounts));
	else
		amounts[AFTER] =
			total ? graph->layout.totals[node] : graph->layout.tree->own.items[node];
	if (graph->other)
		amounts[OTHER_EVENT] =
			total ? graph->layout.other_totals[node] : graph->other->own.items[node];
}
