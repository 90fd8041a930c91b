/* Applies a query to one profile: which of its totals count, and what they weigh. */
#pragma once

#include "model/event_choice.h"
#include "model/field_query.h"
#include "view/health.h"

struct selection {
	const struct profile *profile;
	const struct query *query;
	struct event_choice events;
	struct field_query fields;
	bool weighs_samples;
	u64 factor; /* by which weights get the decimals of the view */
	selected_total_vec totals;
};

/* Needs selection_release() even if it fails. Finding no sample is no failure. */
bool select_totals(struct selection *selection, const struct profile *profile,
                   const struct query *query, u64 factor, struct error *error);
void selection_release(struct selection *selection);

/* Whether it passes the thread filter and the condition, whichever its event is. */
bool selection_filters_pass(const struct selection *selection, const struct context *context);
/* What some samples of a selected total weigh. */
struct amount selection_weigh(const struct selection *selection, u32 total, struct amount amount);
/* The values of the query's fields, or null if those are not of this context's event. */
const u64 *selection_values(const struct selection *selection, const struct context *context);
